/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/linkage.h>
#include <asm/frame.h>
#include <asm/nospec-branch.h>
#include <asm/unwind_hints.h>

/*
 * long jfo_call(const struct pt_regs *regs, sys_call_ptr_t function)
 *
 * The instruction after the call has no unwind data.  So a walk that looks up the
 * return address, instead of the call before it, fails, as it can in the kernel.
 */
	.text
SYM_FUNC_START(jfo_call)
	FRAME_BEGIN
	CALL_NOSPEC rsi
#ifdef CONFIG_UNWINDER_ORC
#ifdef UNWIND_HINT_TYPE_UNDEFINED
	UNWIND_HINT_UNDEFINED
#else
	UNWIND_HINT sp_reg=ORC_REG_UNDEFINED type=UNWIND_HINT_TYPE_CALL
#endif
	nop
	UNWIND_HINT_FUNC
#endif
	FRAME_END
	RET
SYM_FUNC_END(jfo_call)
