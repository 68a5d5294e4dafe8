/* SPDX-License-Identifier: GPL-2.0 */
/* The dearest code to read: each instruction is a branch, to the farthest of a full list of paths. */
#include <linux/linkage.h>

	.text
SYM_FUNC_START(jfb_longest)
	.rept	64
	cbz	x0, . + 8
	.endr
	.rept	1024
	cbz	x0, jfb_longest
	.endr
	ret
SYM_FUNC_END(jfb_longest)
