/* SPDX-License-Identifier: GPL-2.0 */
/*
 * jf_probed_at_load() is the function that the load-time self-test puts a kprobe in, at the label
 * jf_probed_instruction.  It is written in assembly so that the kernel is sure to generate the
 * buffer of an optimised kprobe for it:
 *
 * - The probed instruction is 5 bytes long, so a jump fits in its place.
 * - Some kernels optimise no kprobe in a function that jumps to a return thunk, which is what RET
 *   may expand to.  So the function ends by jumping to jf_just_return(), which returns for it.
 *
 * On a kernel with frame pointers, the function has set up its frame at the probed instruction.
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
