/* SPDX-License-Identifier: GPL-2.0 */
/* What src/compat/ needs of a CPU. */
#ifndef _JF_ARCH_COMPAT_H
#define _JF_ARCH_COMPAT_H

#include <linux/types.h>

/*
 * The CPU's kernel_calls.h declares this function:
 *
 * bool jf_touches_vmlinux(unsigned long start, unsigned long last);
 *	Does the range from @start to @last touch the addresses that are set aside for vmlinux?
 */

/* The first byte of the function at whose entry the kernel put a kprobe, at @probe. */
static inline unsigned long jf_probed_function(unsigned long probe);

/* The number of the system call that the current task is in, if it is in one. */
static inline int jf_current_syscall(void);

/*
 * It defines the last two, and declares the functions that the CPU's abi/cpu_needs.h lists.
 *
 * Control-flow integrity forbids an indirect call to a function whose address the kernel never
 * takes.  So it also defines a way round that, for a function that is declared but not exported:
 *
 * JF_DECLARE_CALL(name), JF_DEFINE_CALL(name)	at file scope; until it is bound, it returns 0
 * JF_BIND_CALL(name, address)			during the load
 * JF_CALL(name)(arguments)
 *
 * These make a function called @name that jumps to any address, even to the middle of a function:
 *
 * JF_DECLARE_JUMP(name, like)			@name gets the type of the function @like
 * JF_DEFINE_JUMP(name)				at file scope; until it is bound, it returns 0
 * JF_BIND_JUMP(name, address)			during module init
 */
#include "kernel_calls.h"

#endif /* _JF_ARCH_COMPAT_H */
