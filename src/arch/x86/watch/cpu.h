/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/watch.h>. */
#ifndef _JF_ARCH_X86_WATCH_CPU_H
#define _JF_ARCH_X86_WATCH_CPU_H

#include <linux/ptrace.h>

/* Here ftrace_regs is a pt_regs, in which only the arguments and ip are valid. */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n)
{
	return regs_get_kernel_argument((struct pt_regs *)call, n);
}

static inline void jf_redirect(struct ftrace_regs *call, const void *function)
{
	instruction_pointer_set((struct pt_regs *)call, (unsigned long)function);
}

#endif /* _JF_ARCH_X86_WATCH_CPU_H */
