/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's definitions of the functions that <arch/watch.h> declares and describes. */
#ifndef _JF_ARCH_X86_FTRACE_REGS_H
#define _JF_ARCH_X86_FTRACE_REGS_H

#include <linux/ptrace.h>
#include <arch/compat.h>

/* On x86-64, ftrace_regs wraps a pt_regs, in which we rely only on the arguments and ip. */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n)
{
	return regs_get_kernel_argument((struct pt_regs *)call, n);
}

static inline void jf_redirect(struct ftrace_regs *call, const void *function)
{
	struct pt_regs *regs = (struct pt_regs *)call;

	/* An ip outside vmlinux means that a live patch has already redirected this call. */
	if (jf_in_vmlinux(regs->ip))
		instruction_pointer_set(regs, (unsigned long)function);
}

static inline void jf_set_gate(struct ftrace_ops *ops, const void *gate)
{
	ops->trampoline = (unsigned long)gate;
}

/* 0xe8 is the opcode of a direct call. */
static inline bool jf_site_calls(const void *site)
{
	return READ_ONCE(*(const u8 *)site) == 0xe8;
}

#endif /* _JF_ARCH_X86_FTRACE_REGS_H */
