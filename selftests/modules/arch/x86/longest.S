/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The worst case for the benchmark of jitframe's reading ahead, in which jitframe follows compiled
 * code from a sampled instruction to work out the frame.  The 40 branches nearly fill its list of
 * paths still to be followed, and the stack operations after them use up its budget of
 * instructions.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/nospec-branch.h>

	.text
SYM_FUNC_START_LOCAL(jfb_rest)
	.rept	40
	jz	. + 4
	.endr
	.rept	1024
	push	%rax
	pop	%rax
	.endr
	RET
SYM_FUNC_END(jfb_rest)

SYM_FUNC_START(jfb_longest)
	ANNOTATE_NOENDBR
	jmp	jfb_rest
SYM_FUNC_END(jfb_longest)
