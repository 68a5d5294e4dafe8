/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function for the load's kprobe.  The probed instruction has a frame around it, and is long
 * enough to make way for a jump.  Some kernels optimise no kprobe in a function that ends in
 * a return thunk, so another function returns for it.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>
#include <asm/nospec-branch.h>

	.text
SYM_FUNC_START_LOCAL(jf_just_return)
	RET
SYM_FUNC_END(jf_just_return)

SYM_FUNC_START(jf_probed_at_load)
	FRAME_BEGIN
	nop
SYM_INNER_LABEL(jf_probed_instruction, SYM_L_GLOBAL)
	ANNOTATE_NOENDBR
	mov	$1, %eax
	FRAME_END
	jmp	jf_just_return
SYM_FUNC_END(jf_probed_at_load)
