// SPDX-License-Identifier: GPL-2.0
/*
 * The names and DWARF numbers of the x86-64 registers that unwind rows refer to, and the names of
 * the kernel's entry code.  Both the module and the jitframe command link this file.  <arch/abi.h>
 * explains the members.
 */
#include <linux/elf-em.h>
#include <arch/abi.h>

const struct jf_cpu jf_cpu_x86 = {
	.machine = "x86_64",
	.elf_machine = EM_X86_64,
	.export_version = 1,
	.dwarf_pc = 16,
	.bases = {
		[JITFRAME_SP] = { "sp", "rsp", 7 },
		[JITFRAME_BP] = { "bp", "rbp", 6 },
		[JITFRAME_DX] = { "dx", "rdx", 1 },
	},
	.entries = {
		"asm_common_interrupt", "asm_exc_", "asm_fred_entrypoint_", "asm_spurious_",
		"asm_sysvec_", "end_repeat_nmi", "exc_xen_hypervisor_callback", "irq_entries_start",
		"native_irq_return_iret", "restore_regs_and_return_to_kernel",
	},
	.handlers = { "common_interrupt", "exc_", "fred_entry_from_", "sysvec_" },
	.roots = {
		"__x64_sys_", "common_startup_64", "do_syscall_", "entry_SYSCALL", "x64_sys_call",
	},
};
