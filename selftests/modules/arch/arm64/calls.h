/* SPDX-License-Identifier: GPL-2.0 */
/* How the test modules make and divert calls on arm64. */
#ifndef _JFT_CALLS_H
#define _JFT_CALLS_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <asm/pointer_auth.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#define JFT_NR_SYSCALLS		__NR_syscalls
#define JFT_SYSCALL_PREFIX	"__arm64_sys_"
#define JFT_REDIRECTS		FTRACE_OPS_FL_IPMODIFY

/*
 * The function that jf_target's command "call-indirectly" calls through a pointer.  Every global
 * function has a BTI landing pad.  This one has none, because it is static and its address is never
 * taken.
 */
#define JFT_HAS_NO_LANDING_PAD	"perf_iterate_sb"

#define jft_syscall_t		syscall_fn_t

static inline void *probed_function(const struct kprobe *probe)
{
	return probe->addr;
}

/* Before Linux 6.2, ftrace_regs wraps a pt_regs, and has no accessors. */
#ifndef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define ftrace_regs_get_argument(call, n)	(((struct pt_regs *)(call))->regs[n])
#undef ftrace_regs_set_instruction_pointer
#define ftrace_regs_set_instruction_pointer(call, ip) \
	instruction_pointer_set((struct pt_regs *)(call), ip)
#endif

#ifndef ptrauth_strip_kernel_insn_pac
#define ptrauth_strip_kernel_insn_pac(ip)	ptrauth_strip_insn_pac(ip)
#endif

static inline void redirect_call(struct ftrace_regs *call, const void *function)
{
	ftrace_regs_set_instruction_pointer(call, (unsigned long)function);
}

static inline unsigned long first_argument(struct ftrace_regs *call)
{
	return ftrace_regs_get_argument(call, 0);
}

static inline unsigned long first_syscall_argument(const struct pt_regs *regs)
{
	return regs->regs[0];
}

static inline struct pt_regs syscall_regs(const u64 *args)
{
	return (struct pt_regs){
		.regs = { args[0], args[1], args[2], args[3], args[4], args[5] },
		.orig_x0 = args[0],
	};
}

/*
 * Fill @regs as they would be at the first instruction of @code, if @code had been called in place
 * of the function whose frame record is at @record.  @back is the return address in that record.
 */
static inline void pretend_entry(struct pt_regs *regs, unsigned long code, unsigned long *record,
				 unsigned long back)
{
	regs->pc = code;
	regs->sp = (unsigned long)(regs + 1);
	regs->regs[29] = *record;
	regs->regs[30] = back;
}

#endif /* _JFT_CALLS_H */
