/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While we are a site's only user, ftrace_caller jumps straight to its gate.  The site's call has
 * left the function's return address in x9.  Put it back, and be that function.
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
