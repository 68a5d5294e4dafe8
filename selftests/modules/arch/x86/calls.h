/* SPDX-License-Identifier: GPL-2.0 */
/* How the test modules make and divert calls on x86-64. */
#ifndef _JFT_CALLS_H
#define _JFT_CALLS_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#define JFT_NR_SYSCALLS		NR_syscalls
#define JFT_SYSCALL_PREFIX	"__x64_sys_"
#define JFT_REDIRECTS		(FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY)

/*
 * The function that jf_target's command "call-indirectly" calls through a pointer.  The kernel
 * never takes its address, so with IBT its ENDBR has been removed.
 */
#define JFT_HAS_NO_LANDING_PAD	"kallsyms_lookup_name"

#define jft_syscall_t		sys_call_ptr_t

/*
 * Return the address of the function at whose entry @probe is.  With IBT, register_kprobe() moves
 * the probe past the 4-byte ENDBR; functions are aligned, so clearing that bit undoes the move.
 */
static inline void *probed_function(const struct kprobe *probe)
{
	return (void *)((long)probe->addr & ~4L);
}

static inline void redirect_call(struct ftrace_regs *call, const void *function)
{
	instruction_pointer_set(ftrace_get_regs(call), (unsigned long)function);
}

static inline unsigned long first_argument(struct ftrace_regs *call)
{
	return ((struct pt_regs *)call)->di;
}

static inline unsigned long first_syscall_argument(const struct pt_regs *regs)
{
	return regs->di;
}

static inline struct pt_regs syscall_regs(const u64 *args)
{
	return (struct pt_regs){
		.di = args[0], .si = args[1], .dx = args[2],
		.r10 = args[3], .r8 = args[4], .r9 = args[5],
	};
}

/*
 * Fill @regs as they would be at the first instruction of @code, if @code had been called in place
 * of the function whose frame record is at @record.  @back is the return address in that record.
 */
static inline void pretend_entry(struct pt_regs *regs, unsigned long code, unsigned long *record,
				 unsigned long back)
{
	regs->ip = code;
	regs->sp = (unsigned long)(record + 1);
	regs->bp = *record;
	regs->cs = __KERNEL_CS;
	regs->flags = X86_EFLAGS_FIXED;
}

#endif /* _JFT_CALLS_H */
