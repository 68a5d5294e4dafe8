/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's messages and the tool say of a CPU.  Plain C. */
#ifndef _JF_ARCH_ABI_H
#define _JF_ARCH_ABI_H

/*
 * A CPU's abi/cpu.h defines:
 *
 * JF_CPU_MACHINE	its name, as uname gives it
 * JF_CPU_PACKAGE	and as Debian's packages do
 * JF_CPU_ELF		its ELF machine
 * JF_SP_NAME		the name of the stack pointer
 * JF_FP_NAME		and of the frame pointer
 * JF_DWARF_RETURN	DWARF's column for the return address
 * JF_INSN_ALIGN	what the address of an instruction is a multiple of
 * JF_BREAKPOINT_SIZE	the length that perf wants for a breakpoint on one
 * JF_ENTRY_SIZE	the most bytes of a compiled function up to the end of its tracing site
 * JF_CPU_BASES		an initialiser for jf_bases[]
 *
 * Beside it, abi/cpu_needs.h is the CPU's part of abi/needs.h.
 */
#include <jitframe/layout.h>

#include "abi/cpu.h"

/* The register behind each enum jitframe_base but JITFRAME_UNKNOWN. */
static const struct jf_base {
	const char *word;	/* in the layouts file */
	const char *name;	/* for people */
	int dwarf;		/* its number there */
} jf_bases[] __attribute((unused)) = JF_CPU_BASES;

#endif /* _JF_ARCH_ABI_H */
