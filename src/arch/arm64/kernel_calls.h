/* SPDX-License-Identifier: GPL-2.0 */
/* arm64's side of <arch/compat.h>. */
#ifndef _JF_ARCH_ARM64_KERNEL_CALLS_H
#define _JF_ARCH_ARM64_KERNEL_CALLS_H

#include <linux/kprobes.h>
#include <linux/sched/debug.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <asm/stacktrace.h>

/*
 * A static call is an indirect one here.  With BTI, that faults at a function which has no landing
 * pad, but a return needs none.  So call a thunk that returns to the function.
 */
#ifdef CONFIG_ARM64_BTI_KERNEL
#define JF_THUNK_BRANCH	"ret"
#else
#define JF_THUNK_BRANCH	"br"
#endif

#define JF_DECLARE_JUMP(name, like)	\
	extern void *name##_target;	\
	extern typeof(like) name

#define JF_DEFINE_JUMP(name)						\
	void *name##_target __ro_after_init = jf_return_zero;		\
	asm("	.pushsection .text\n"					\
	    "	.balign	4\n"						\
	    "	.globl	" #name "\n"					\
	    "	.type	" #name ", %function\n"				\
	    #name ":\n"							\
	    "	hint	#34\n"	/* bti c, for a module's PLT */		\
	    "	adrp	x16, " #name "_target\n"			\
	    "	ldr	x16, [x16, :lo12:" #name "_target]\n"		\
	    "	" JF_THUNK_BRANCH " x16\n"				\
	    "	.size	" #name ", . - " #name "\n"			\
	    "	.popsection")

#define JF_BIND_JUMP(name, address)	(name##_target = (address))

#define JF_DECLARE_CALL(name)		JF_DECLARE_JUMP(jf_thunk_##name, name)
#define JF_DEFINE_CALL(name)		JF_DEFINE_JUMP(jf_thunk_##name)
#define JF_BIND_CALL(name, address)	JF_BIND_JUMP(jf_thunk_##name, address)
#define JF_CALL(name)			jf_thunk_##name

bool jf_touches_vmlinux(unsigned long start, unsigned long last);

static inline long jf_return_zero(void)
{
	return 0;
}

/* A kprobe is a breakpoint, on the very instruction that was asked for. */
static inline unsigned long jf_probed_function(unsigned long probe)
{
	return probe;
}

static inline int jf_current_syscall(void)
{
	return task_pt_regs(current)->syscallno;
}

#endif /* _JF_ARCH_ARM64_KERNEL_CALLS_H */
