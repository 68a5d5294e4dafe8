/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's messages and the tool say of a CPU.  Plain C. */
#ifndef _JF_ARCH_ABI_H
#define _JF_ARCH_ABI_H

#include "abi/registers.h"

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
#include "abi/cpu.h"

extern const struct jf_cpu JF_CPU;

#endif /* _JF_ARCH_ABI_H */
