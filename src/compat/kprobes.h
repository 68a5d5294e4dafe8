/* SPDX-License-Identifier: GPL-2.0 */
/* kprobes' state and their table. */
#ifndef _JF_COMPAT_KPROBES_H
#define _JF_COMPAT_KPROBES_H

#include <linux/kprobes.h>

#include "compat/imports.h"

static inline bool jf_kprobes_are_disarmed(void)
{
	return READ_ONCE(*jf_kernel.kprobes_all_disarmed);
}

/* Is a kprobe's handler, or its single step, under way on this CPU? */
static inline bool jf_kprobe_is_running(void)
{
	return raw_cpu_read(*(struct kprobe * __percpu *)(unsigned long)jf_kernel.current_kprobe);
}

bool jf_kprobes_are_all_armed(void);
bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe));

#endif /* _JF_COMPAT_KPROBES_H */
