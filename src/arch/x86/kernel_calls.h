/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the module calls unexported kernel functions on x86-64, and a few other helpers that depend
 * on the CPU.  <arch/compat.h> documents the interface.
 */
#ifndef _JF_ARCH_X86_KERNEL_CALLS_H
#define _JF_ARCH_X86_KERNEL_CALLS_H

#include <linux/kallsyms.h>
#include <linux/rethook.h>
#include <linux/sched/task_stack.h>
#include <linux/static_call.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>
#include <asm/unwind.h>

/*
 * IBT would fault on an indirect call to a function that has no ENDBR.  A static call is patched
 * into a direct call, which IBT doesn't check.
 */
#define JF_DECLARE_CALL(name)		DECLARE_STATIC_CALL(jf_##name, name)
#define JF_DEFINE_CALL(name)		DEFINE_STATIC_CALL_RET0(jf_##name, name)
#define JF_BIND_CALL(name, address)	static_call_update(jf_##name, address)
#define JF_CALL(name)			static_call(jf_##name)

/*
 * A plain static call can't be used to enter the middle of a function.  With call-depth tracking,
 * the kernel writes accounting code into the padding before the target of every direct call, and
 * warns if the target has no padding.  It doesn't do that for jumps.  So JF_DEFINE_JUMP() defines a
 * stub that has the padding, and the stub jumps to the static call's trampoline, which jumps to the
 * target.
 *
 * The compiler doesn't need the two declarations of the static call's key below.  Without them,
 * checkpatch takes these file-scope macros for statements or expressions, and reports errors.
 */
#define JF_DECLARE_JUMP(name, like)				\
	extern struct static_call_key STATIC_CALL_KEY(name);	\
	extern typeof(like) name

#define JF_DEFINE_JUMP(name)						\
	extern struct static_call_key STATIC_CALL_KEY(name);		\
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

/*
 * A kernel has one of these two handlers for writes to kprobes/enabled in debugfs.  Both are static
 * in kernel/kprobes.c, so no kernel header declares them.
 */
ssize_t write_enabled_file_bool(struct file *file, const char __user *text, size_t size,
				loff_t *pos);
int kprobes_enabled_set(void *data, u64 value);

/*
 * This function exists only in kernels whose ORC unwinder can step through BPF code by its frame
 * pointer.  Declare it here so that the module also compiles for the others.
 */
bool bpf_has_frame_pointer(unsigned long ip);

#define JF_PACK_FILLER	"text_poke_set"

static __always_inline bool jf_in_vmlinux(unsigned long addr)
{
	return addr - __START_KERNEL_map < KERNEL_IMAGE_SIZE;
}

static inline bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < __START_KERNEL_map + KERNEL_IMAGE_SIZE && last >= __START_KERNEL_map;
}

/*
 * If a function starts with a 4-byte ENDBR, the kernel places a kprobe for its entry after that
 * instruction.  Return the function's real start: the address becomes the target of a static call,
 * and call-depth tracking expects the function's padding directly before the target.
 */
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
