/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of optimised kprobes. */
#ifndef _JF_ARCH_X86_COMPAT_OPTPROBES_H
#define _JF_ARCH_X86_COMPAT_OPTPROBES_H

#include <linux/kprobes.h>

#include "compat/imports.h"

/* The size of the code that starts every buffer, and calls the handler. */
static inline u32 jf_optprobe_template_size(void)
{
	return jf_kernel.optprobe_template_end - jf_kernel.optprobe_template_entry;
}

/* With CONFIG_OPTPROBES, every aggregate kprobe is part of an optimized_kprobe.  Else NULL. */
static inline const struct optimized_kprobe *jf_optimized_kprobe(const struct kprobe *probe)
{
	if ((const void *)probe->pre_handler != jf_kernel.aggr_pre_handler)
		return NULL;
	return container_of(probe, struct optimized_kprobe, kp);
}

#endif /* _JF_ARCH_X86_COMPAT_OPTPROBES_H */
