/* SPDX-License-Identifier: GPL-2.0 */
/* The constants that describe arm64.  <arch/abi.h> explains each of them. */
#ifndef _JF_ARCH_ARM64_PROPERTIES_H
#define _JF_ARCH_ARM64_PROPERTIES_H

#define JF_CPU		jf_cpu_arm64
#define JF_CPU_MACHINE	"aarch64"
#define JF_CPU_PACKAGE	"arm64"

/*
 * These features don't exist on arm64.  The kernel generates no ftrace trampolines there, and
 * doesn't optimise kprobes.  Its unwinder can't be hooked with a kprobe or with ftrace, and never
 * calls __kernel_text_address().
 */
#define JF_CPU_LACKS \
	(JF_FTRACE | JF_SCAN_FTRACE | JF_KPROBE_BUFFERS | JF_KPROBE_HOOK | JF_TEXT | JF_START)

/* Before Linux 6.3, every traced function calls one handler, which is the same for all of them. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
#define JF_ONE_FTRACE_OPS	false
#else
#define JF_ONE_FTRACE_OPS	true
#endif

#define JF_HASH_IS_DATA		true
#define JF_READS_COMPILED	1
#define JF_INSN_ALIGN		4
#define JF_BREAKPOINT_SIZE	4
#define JF_TASK_BREAKPOINTS	false
#define JF_SLOT_BREAKPOINTS	false	/* debug exceptions are masked in a kprobe's slot */
#define JF_XDP_DISPATCHER	false
#define JF_ENTRY_SIZE		12

#endif /* _JF_ARCH_ARM64_PROPERTIES_H */
