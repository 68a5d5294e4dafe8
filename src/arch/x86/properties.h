/* SPDX-License-Identifier: GPL-2.0 */
/* The constants that describe x86-64.  <arch/abi.h> explains each of them. */
#ifndef _JF_ARCH_X86_PROPERTIES_H
#define _JF_ARCH_X86_PROPERTIES_H

#define JF_CPU		jf_cpu_x86
#define JF_CPU_MACHINE	"x86_64"
#define JF_CPU_PACKAGE	"amd64"

/*
 * ORC data describes the stack at every compiled instruction.  So jitframe has to read compiled
 * code only on a kernel that unwinds by frame pointers.
 */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
#define JF_READS_COMPILED	1
#else
#define JF_READS_COMPILED	0
#endif

/*
 * On x86-64, a single hook in unwind_next_frame() fixes every stack trace.  So the features that
 * replace the unwinder's callers one by one, as on arm64, don't exist here.
 */
#define JF_CPU_LACKS \
	(JF_TRACES | JF_CALLCHAINS | JF_DUMPS | (JF_READS_COMPILED ? 0 : JF_COMPILED))

#define JF_ONE_FTRACE_OPS	false
#define JF_HASH_IS_DATA		false
#define JF_INSN_ALIGN		1
#define JF_BREAKPOINT_SIZE	8
#define JF_TASK_BREAKPOINTS	true
#define JF_SLOT_BREAKPOINTS	true
#define JF_XDP_DISPATCHER	true
#define JF_ENTRY_SIZE		9

#endif /* _JF_ARCH_X86_PROPERTIES_H */
