/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPU-specific functions and macros that src/compat/ uses.  This file documents them, and each
 * CPU implements them in src/arch/CPU/kernel_calls.h.
 */
#ifndef _JF_ARCH_COMPAT_H
#define _JF_ARCH_COMPAT_H

#include <linux/types.h>

/*
 * The CPU's kernel_calls.h provides this function, which is inline on some CPUs:
 *
 * bool jf_touches_vmlinux(unsigned long start, unsigned long last);
 *	Return true if any address from @start to @last, inclusive, is reserved for vmlinux.
 *
 * It also defines JF_PACK_FILLER, the name of a function that the kernel has exactly if its JIT
 * puts BPF programs in packs.
 */

/*
 * @probe is the address at which the kernel placed a kprobe that was requested for a function's
 * entry.  Return the address of that function's first byte, which may be slightly lower.
 */
static inline unsigned long jf_probed_function(unsigned long probe);

/*
 * Return the number of the system call that the current task is executing.  The result is
 * meaningless if the task is not in a system call.
 */
static inline int jf_current_syscall(void);

/*
 * kernel_calls.h defines jf_probed_function() and jf_current_syscall(), and provides declarations
 * of the kernel functions that the CPU's cpu_needs.h lists.
 *
 * It also defines the macros for calling an unexported kernel function, whose address is found at
 * run time.  A function pointer won't do: with control-flow integrity (IBT or BTI), an indirect
 * call faults if the kernel itself never takes the function's address.  In these macros, @name is a
 * function that some header declares:
 *
 * JF_DECLARE_CALL(name)		Declare the means of calling @name, in a header.
 * JF_DEFINE_CALL(name)			Define the means of calling @name, in one source file.
 * JF_BIND_CALL(name, address)		Set the address of @name, during module init.
 * JF_CALL(name)(arguments)		Call @name.  Before JF_BIND_CALL(), this returns 0.
 *
 * The following macros create a new function called @name, which only jumps to a given address.
 * That address may be in the middle of a kernel function:
 *
 * JF_DECLARE_JUMP(name, like)		Declare @name, with the type of the function @like.
 * JF_DEFINE_JUMP(name)			Define @name.  Before JF_BIND_JUMP(), it returns 0.
 * JF_BIND_JUMP(name, address)		Set the target of the jump, during module init.
 */
#include "kernel_calls.h"

#endif /* _JF_ARCH_COMPAT_H */
