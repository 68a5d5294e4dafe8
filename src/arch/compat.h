/* SPDX-License-Identifier: GPL-2.0 */
/* What src/compat/ needs of a CPU. */
#ifndef _JF_ARCH_COMPAT_H
#define _JF_ARCH_COMPAT_H

#include <linux/types.h>

/* Does the range from @start to @last touch the addresses that are set aside for vmlinux? */
static inline bool jf_touches_vmlinux(unsigned long start, unsigned long last);

/* The first byte of the function at whose entry the kernel put a kprobe, at @probe. */
static inline unsigned long jf_probed_function(unsigned long probe);

/* It defines those, and declares the functions that the CPU's abi/cpu_needs.h lists. */
#include "compat/cpu.h"

#endif /* _JF_ARCH_COMPAT_H */
