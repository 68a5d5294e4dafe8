/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the module calls unexported kernel functions on arm64, and a few other helpers that depend on
 * the CPU.  <arch/compat.h> documents the interface.
 */
#ifndef _JF_ARCH_ARM64_KERNEL_CALLS_H
#define _JF_ARCH_ARM64_KERNEL_CALLS_H

#include <linux/kprobes.h>
#include <linux/sched/debug.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <asm/pointer_auth.h>
#include <asm/stacktrace.h>

/* The headers of older kernels don't declare this function. */
void prepare_ftrace_return(unsigned long self_addr, unsigned long *parent,
			   unsigned long frame_pointer);

/*
 * On arm64, a static call is an ordinary indirect call.  With BTI, an indirect call faults if its
 * target has no landing pad, as an unexported function may not.  But the target of a "ret" needs no
 * landing pad.  So each call goes through a thunk that loads the target's address into x16 and, in
 * a kernel with BTI, branches there with "ret x16".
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
	    "	hint	#34\n"	/* bti c: a PLT may branch here */	\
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

/* The JIT of Linux 6.8 and older gives each image pages of its own, and doesn't have this. */
#define JF_PACK_FILLER	"aarch64_insn_set"

bool jf_touches_vmlinux(unsigned long start, unsigned long last);

static inline long jf_return_zero(void)
{
	return 0;
}

/*
 * On arm64, a kprobe is a breakpoint at exactly the requested address, so a kprobe on a function's
 * entry is at the function's first byte.
 */
static inline unsigned long jf_probed_function(unsigned long probe)
{
	return probe;
}

static inline int jf_current_syscall(void)
{
	return task_pt_regs(current)->syscallno;
}

#endif /* _JF_ARCH_ARM64_KERNEL_CALLS_H */
