/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/watch.h>. */
#ifndef _JF_ARCH_X86_FTRACE_REGS_H
#define _JF_ARCH_X86_FTRACE_REGS_H

#include <linux/ptrace.h>
#include <arch/compat.h>

/* Here ftrace_regs is a pt_regs, in which only the arguments and ip are valid. */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n)
{
	return regs_get_kernel_argument((struct pt_regs *)call, n);
}

static inline void jf_redirect(struct ftrace_regs *call, const void *function)
{
	struct pt_regs *regs = (struct pt_regs *)call;

	if (jf_in_vmlinux(regs->ip))
		instruction_pointer_set(regs, (unsigned long)function);
}

static inline void jf_set_gate(struct ftrace_ops *ops, const void *gate)
{
	ops->trampoline = (unsigned long)gate;
}

static inline bool jf_site_calls(const void *site)
{
	return READ_ONCE(*(const u8 *)site) == 0xe8;
}

#endif /* _JF_ARCH_X86_FTRACE_REGS_H */
