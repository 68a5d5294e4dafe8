/* SPDX-License-Identifier: GPL-2.0 */
/* The dearest code to read: it all but fills the list of paths, and then keeps using the stack. */
#include <linux/linkage.h>

	.text
SYM_FUNC_START_LOCAL(jfb_rest)
	.rept	40
	cbz	x0, . + 8
	.endr
	.rept	1024
	str	x0, [sp, #8]
	.endr
	ret
SYM_FUNC_END(jfb_rest)

SYM_FUNC_START(jfb_longest)
	b	jfb_rest
SYM_FUNC_END(jfb_longest)
