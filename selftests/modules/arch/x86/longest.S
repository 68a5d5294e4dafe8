/* SPDX-License-Identifier: GPL-2.0 */
/* The dearest code to read: each instruction is a branch, and is looked up in a full list of paths. */
#include <linux/linkage.h>

	.text
SYM_FUNC_START(jfb_longest)
	.rept	64
	jz	. + 4
	.endr
	.rept	1024
	jz	. + 2
	.endr
	RET
SYM_FUNC_END(jfb_longest)
