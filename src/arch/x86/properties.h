/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/abi.h>. */
#ifndef _JF_ARCH_X86_PROPERTIES_H
#define _JF_ARCH_X86_PROPERTIES_H

#define JF_CPU		jf_cpu_x86
#define JF_CPU_MACHINE	"x86_64"
#define JF_CPU_PACKAGE	"amd64"

/* ORC has the layout of every compiled instruction. */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
#define JF_READS_COMPILED	1
#else
#define JF_READS_COMPILED	0
#endif

/* One hook in the unwinder serves all its users. */
#define JF_CPU_LACKS \
	(JF_TRACES | JF_CALLCHAINS | JF_DUMPS | (JF_READS_COMPILED ? 0 : JF_COMPILED))

#define JF_INSN_ALIGN		1
#define JF_BREAKPOINT_SIZE	8
#define JF_TASK_BREAKPOINTS	true
#define JF_SLOT_BREAKPOINTS	true
#define JF_XDP_DISPATCHER	true
#define JF_ENTRY_SIZE		9

#endif /* _JF_ARCH_X86_PROPERTIES_H */
