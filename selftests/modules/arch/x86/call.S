/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/linkage.h>
#include <asm/frame.h>
#include <asm/nospec-branch.h>
#include <asm/unwind_hints.h>

/*
 * long jfo_call(const struct pt_regs *regs, sys_call_ptr_t function)
 *
 * Call @function with @regs, for the oracle's stepped system calls.  The instruction after the call
 * deliberately has no ORC data, as happens in places in the kernel.  An unwinder must look up the
 * return address minus 1; one that looks up the return address itself fails here, and is caught.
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
