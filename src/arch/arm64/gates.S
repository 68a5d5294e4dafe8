/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The "gates": stubs through which four kernel functions are redirected to their replacements in
 * traces.c.  While we are such a function's only tracer, ftrace_caller jumps straight to the gate.
 *
 * The traced function's entry has copied its return address from x30 to x9, and has then
 * overwritten x30 by calling ftrace_caller.  The gate restores x30 and jumps to the replacement,
 * which runs as if the traced function's caller had called it directly.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

.macro GATE function
SYM_FUNC_START(jf_gate_\function)
	mov	x30, x9
	b	jf_\function
SYM_FUNC_END(jf_gate_\function)
.endm

	.text
GATE stack_trace_save
GATE stack_trace_save_tsk
GATE stack_trace_save_regs
GATE perf_callchain_kernel
