/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of arming a kprobe. */
#ifndef _JF_ARCH_ARM64_COMPAT_ARMING_H
#define _JF_ARCH_ARM64_COMPAT_ARMING_H

#include <linux/uaccess.h>

#include "compat/kprobes.h"

/*
 * stop_machine_cpuslocked() is to run @function on @data.  If that arms or disarms a kprobe, return
 * it; the caller then holds kprobe_mutex.  The data's type is private, and begins with a pointer
 * to the addresses.  Were that to change, we would find no probe, and the load's proof says so.
 */
static inline const struct kprobe *jf_patched_kprobe(const void *function, const void *data)
{
	void **addresses, *address;

	if (function != jf_kernel.aarch64_insn_patch_text_cb ||
	    get_kernel_nofault(addresses, (void **const *)data) ||
	    get_kernel_nofault(address, addresses))
		return NULL;
	return jf_kprobe_at(address);
}

#endif /* _JF_ARCH_ARM64_COMPAT_ARMING_H */
