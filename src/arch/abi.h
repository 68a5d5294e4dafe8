/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The description of a CPU that the module and the jitframe command share: its name, its registers
 * and a few constants.  This is plain C.
 *
 * A row, below, is a struct jitframe_row: it says how to find the caller's frame from some offset
 * in generated code.  An export is the ELF file that "jitframe export" writes.
 */
#ifndef _JF_ARCH_ABI_H
#define _JF_ARCH_ABI_H

#include <jitframe/layout.h>

/* The names and numbers of one register. */
struct jf_cpu_reg {
	const char *word;	/* its name in the debugfs file "layouts" */
	const char *name;	/* its name in the CPU's assembly language, for messages */
	int dwarf;		/* its DWARF register number */
	int flag;		/* the row flag that says it holds a return address, if any */
};

/*
 * What is needed to print, parse and export the rows of one CPU.  src/arch/CPU/registers.c defines
 * an instance for each CPU.  The jitframe command links all of them, so that it can read an export
 * from another CPU.
 */
struct jf_cpu {
	const char *machine;	/* the CPU's name in "uname -m" */
	int elf_machine;
	int export_version;	/* the oldest export format that can hold this CPU's rows */
	int dwarf_pc;		/* the DWARF column that holds the return address */
	/*
	 * The registers that a row can compute the caller's stack pointer from, indexed by enum
	 * jitframe_base.  An entry that this CPU doesn't use is zero.
	 */
	struct jf_cpu_reg bases[4];
	/*
	 * These two members are set only for a CPU whose call instruction leaves the return address
	 * in a link register, such as arm64.  dwarf_link is that register's DWARF number.
	 * returns[] lists the registers in which a row can say that a return address is, from the
	 * innermost caller to the outermost.  On such a CPU, a row can also say that the return
	 * address is in a frame record on the stack.
	 */
	int dwarf_link;
	struct jf_cpu_reg returns[3];
	/*
	 * "jitframe resolve" recognizes these functions in a stack trace by the starts of their
	 * names: the entry code of exceptions and interrupts, the functions that this code calls,
	 * and the outermost functions of a system call or a CPU.  Each list ends with NULL.
	 */
	const char *entries[12], *handlers[5], *roots[6];
	int has_unmarked_pc;	/* 1 if an oops prints an interrupted instruction like a caller */
};

/*
 * src/arch/CPU/properties.h defines these macros for the CPU that is being built for:
 *
 * JF_CPU		The CPU's struct jf_cpu, which src/arch/CPU/registers.c defines.
 * JF_ONE_FTRACE_OPS	ftrace is fast only while a single ftrace_ops is registered.
 * JF_HASH_IS_DATA	The kCFI type hash before a function can't be decoded as instructions.
 * JF_CPU_MACHINE	The CPU's name in "uname -m".
 * JF_CPU_PACKAGE	The CPU's name in Debian's packages.
 * JF_CPU_LACKS		The mask of the features in abi/features.h that don't exist on the CPU.
 * JF_READS_COMPILED	1 if the kernel unwinds by frame pointers.  It then loses a caller when
 *			it interrupts a compiled function that has no frame at that moment, and
 *			jitframe reads the function's instructions to find the caller.
 * JF_INSN_ALIGN	The alignment of instructions, in bytes.
 * JF_BREAKPOINT_SIZE	The bp_len that perf requires for a hardware breakpoint on code.
 * JF_TASK_BREAKPOINTS	True if a hardware breakpoint on kernel code can be attached to a task.
 *			If false, it must be attached to a CPU.
 * JF_SLOT_BREAKPOINTS	True if a hardware breakpoint fires in the slot where a kprobe runs its
 *			copy of the probed instruction.
 * JF_XDP_DISPATCHER	True if the kernel generates an XDP dispatcher on the CPU.
 * JF_ENTRY_SIZE	The greatest distance, in bytes, from the start of a compiled function
 *			to the end of the instructions that ftrace patches at its entry.
 *
 * src/arch/CPU/cpu_needs.h holds the CPU's part of abi/needs.h.
 */
#include "properties.h"

extern const struct jf_cpu JF_CPU;

#endif /* _JF_ARCH_ABI_H */
