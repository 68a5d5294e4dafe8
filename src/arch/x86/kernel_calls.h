/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/compat.h>. */
#ifndef _JF_ARCH_X86_KERNEL_CALLS_H
#define _JF_ARCH_X86_KERNEL_CALLS_H

#include <linux/kallsyms.h>
#include <linux/rethook.h>
#include <linux/sched/task_stack.h>
#include <linux/static_call.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>
#include <asm/unwind.h>

/* A static call is a direct one, which IBT doesn't check. */
#define JF_DECLARE_CALL(name)		DECLARE_STATIC_CALL(jf_##name, name)
#define JF_DEFINE_CALL(name)		DEFINE_STATIC_CALL_RET0(jf_##name, name)
#define JF_BIND_CALL(name, address)	static_call_update(jf_##name, address)
#define JF_CALL(name)			static_call(jf_##name)

/*
 * With call-depth tracking, the kernel patches the padding before the target of every direct call,
 * and warns if there is none, as in the middle of a function.  It leaves jumps alone.  So callers
 * call a stub that has such padding, and the stub makes the static call by a jump.
 */
#define JF_DECLARE_JUMP(name, like)	extern typeof(like) name
#define JF_DEFINE_JUMP(name)						\
	DEFINE_STATIC_CALL_RET0(name, name);				\
	asm("	.pushsection .text\n"					\
	    "	.balign	16, 0x90\n"					\
	    "	.skip	16, 0x90\n"					\
	    "	.globl	" #name "\n"					\
	    "	.type	" #name ", @function\n"				\
	    #name ":\n"							\
	    "	jmp	" STATIC_CALL_TRAMP_STR(name) "\n"		\
	    "	.size	" #name ", . - " #name "\n"			\
	    "	.popsection")
#define JF_BIND_JUMP(name, address)	static_call_update(name, address)

/* This is static in the kernel.  It handles a write to kprobes/enabled in debugfs. */
ssize_t write_enabled_file_bool(struct file *file, const char __user *text, size_t size,
				loff_t *pos);

/* Only kernels whose ORC unwinder knows BPF frames have this. */
bool bpf_has_frame_pointer(unsigned long ip);

static __always_inline bool jf_in_vmlinux(unsigned long addr)
{
	return addr - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}

static inline bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < __START_KERNEL_map + KERNEL_IMAGE_SIZE && last >= __START_KERNEL_map;
}

/* The probe lies after any ENDBR, and call-depth tracking needs the true start. */
static inline unsigned long jf_probed_function(unsigned long probe)
{
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol(symbol, probe);
	return strstr(symbol, "+0x4/") ? probe - 4 : probe;
}

static inline int jf_current_syscall(void)
{
	return task_pt_regs(current)->orig_ax;
}

#endif /* _JF_ARCH_X86_KERNEL_CALLS_H */
