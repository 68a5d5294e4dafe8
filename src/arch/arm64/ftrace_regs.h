/* SPDX-License-Identifier: GPL-2.0 */
/* arm64's definitions of the functions that <arch/watch.h> declares and describes. */
#ifndef _JF_ARCH_ARM64_FTRACE_REGS_H
#define _JF_ARCH_ARM64_FTRACE_REGS_H

#include <arch/compat.h>

#include "unexported.h"

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n)
{
	return ftrace_regs_get_argument(call, n);
}

#define jf_traced_pc(call)		ftrace_regs_get_instruction_pointer(call)
#define jf_set_traced_pc(call, pc)	ftrace_regs_set_instruction_pointer(call, pc)
#else
/*
 * In older kernels, ftrace_regs wraps a pt_regs.  ftrace_caller saves the arguments and pc there,
 * even for an ftrace_ops that has not asked for all the registers.
 */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n)
{
	return ((struct pt_regs *)call)->regs[n];
}

#define jf_traced_pc(call)		instruction_pointer((struct pt_regs *)(call))

static inline void jf_set_traced_pc(struct ftrace_regs *call, unsigned long pc)
{
	const unsigned long traced = jf_traced_pc(call);

	instruction_pointer_set((struct pt_regs *)call, pc);
	jf_tell_graph_tracer((struct pt_regs *)call, traced);
}
#endif

/*
 * ftrace_caller reaches @function with a "ret", so @function needs no BTI landing pad.  A pc
 * outside vmlinux means that a live patch has already redirected this call.
 */
static inline void jf_redirect(struct ftrace_regs *call, const void *function)
{
	if (likely(jf_is_in_vmlinux(jf_traced_pc(call))))
		jf_set_traced_pc(call, (unsigned long)function);
}

/*
 * If the ftrace_ops that is attached to a call site has a direct_call address, ftrace_caller jumps
 * to that address before it saves any registers.
 */
static inline void jf_set_gate(struct ftrace_ops *ops, const void *gate)
{
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS
	ops->direct_call = (unsigned long)gate;
#endif
}

/* 0x25 in the top six bits is the opcode of BL. */
static inline bool jf_site_calls(const void *site)
{
	return READ_ONCE(*(const u32 *)site) >> 26 == 0x25;
}

#endif /* _JF_ARCH_ARM64_FTRACE_REGS_H */
