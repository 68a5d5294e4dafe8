/* SPDX-License-Identifier: GPL-2.0 */
/* The dearest code to read: it all but fills the list of paths, and then keeps using the stack. */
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
