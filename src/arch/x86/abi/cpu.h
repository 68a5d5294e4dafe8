/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/abi.h>. */
#ifndef _JF_ARCH_X86_ABI_CPU_H
#define _JF_ARCH_X86_ABI_CPU_H

#define JF_CPU_MACHINE	"x86_64"
#define JF_CPU_PACKAGE	"amd64"
#define JF_CPU_ELF	EM_X86_64
#define JF_SP_NAME	"rsp"
#define JF_FP_NAME	"rbp"
#define JF_DWARF_RETURN	16

#define JF_INSN_ALIGN		1
#define JF_BREAKPOINT_SIZE	8
#define JF_ENTRY_SIZE		9

#define JF_CPU_BASES {					\
	[JITFRAME_SP] = { "sp", JF_SP_NAME, 7 },	\
	[JITFRAME_BP] = { "bp", JF_FP_NAME, 6 },	\
	[JITFRAME_DX] = { "dx", "rdx", 1 },		\
}

#endif /* _JF_ARCH_X86_ABI_CPU_H */
