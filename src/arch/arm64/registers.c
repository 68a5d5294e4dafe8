// SPDX-License-Identifier: GPL-2.0
/*
 * The names and DWARF numbers of the arm64 registers that unwind rows refer to, and the names of
 * the kernel's entry code.  Both the module and the jitframe command link this file.  <arch/abi.h>
 * explains the members.
 */
#include <linux/elf-em.h>
#include <arch/abi.h>

const struct jf_cpu jf_cpu_arm64 = {
	.machine = "aarch64",
	.elf_machine = EM_AARCH64,
	.export_version = 2,
	.dwarf_pc = 32,
	.bases = {
		[JITFRAME_SP] = { "sp", "sp", 31 },
		[JITFRAME_BP] = { "bp", "x29", 29 },
	},
	.dwarf_link = 30,
	.returns = {
		{ "x10", "x10", 10, JITFRAME_ROW_RA_X10 },
		{ "x30", "x30", 30, JITFRAME_ROW_RA_X30 },
		{ "x9", "x9", 9, JITFRAME_ROW_RA_X9 },
	},
	/* A handler's name is that of its entry code, followed by "_handler". */
	.entries = { "el1h_64_", "ret_to_kernel" },
	.roots = { "__arm64_sys_", "do_el0_svc", "el0t_" },
	.has_unmarked_pc = 1,
};
