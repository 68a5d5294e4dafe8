/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's messages and the tool say of a CPU.  Plain C. */
#ifndef _JF_ARCH_ABI_H
#define _JF_ARCH_ABI_H

#include <jitframe/layout.h>

/* The names and numbers of a CPU's registers. */
struct jf_cpu_reg {
	const char *word;	/* in the layouts file */
	const char *name;	/* for people */
	int dwarf;		/* its number there */
	int flag;		/* of a row whose return address it holds */
};

/* What it takes to read a CPU's rows.  Each CPU defines one, and the tool has them all. */
struct jf_cpu {
	const char *machine;	/* its name, as uname gives it */
	int elf_machine;
	int export_version;	/* the first that can hold its rows */
	int dwarf_pc;		/* DWARF's column for the caller's address */
	/* The register behind each enum jitframe_base that it has. */
	struct jf_cpu_reg bases[4];
	/*
	 * If its calls leave the return address in a register: the column of that, and the
	 * registers that a row can name, in their order.  It then has frame records too.
	 */
	int dwarf_link;
	struct jf_cpu_reg returns[3];
};

/*
 * For the CPU that is built for, abi/cpu.h defines:
 *
 * JF_CPU		its struct jf_cpu, which its abi/registers.c defines
 * JF_CPU_MACHINE	its name, as uname gives it
 * JF_CPU_PACKAGE	and as Debian's packages do
 * JF_CPU_LACKS		the features of abi/features.h that mean nothing on it
 * JF_READS_COMPILED	1 if the kernel follows frame pointers, and so can lose a caller anywhere
 * JF_INSN_ALIGN	what the address of an instruction is a multiple of
 * JF_BREAKPOINT_SIZE	the length that perf wants for a breakpoint on one
 * JF_TASK_BREAKPOINTS	whether one in the kernel can belong to a task, and not to a CPU
 * JF_SLOT_BREAKPOINTS	whether one is taken in a kprobe's slot
 * JF_XDP_DISPATCHER	whether its kernels make one
 * JF_ENTRY_SIZE	the most bytes of a compiled function up to the end of its tracing site
 *
 * Beside it, abi/cpu_needs.h is the CPU's part of abi/needs.h.
 */
#include "properties.h"

extern const struct jf_cpu JF_CPU;

#endif /* _JF_ARCH_ABI_H */
