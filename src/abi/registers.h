/* SPDX-License-Identifier: GPL-2.0 */
/* The names and numbers of a CPU's registers. */
#ifndef _JF_ABI_REGISTERS_H
#define _JF_ABI_REGISTERS_H

#include <jitframe/layout.h>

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

#endif /* _JF_ABI_REGISTERS_H */
