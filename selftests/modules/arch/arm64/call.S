/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/linkage.h>
#include <asm/assembler.h>

/* __schedule() returns here, if a stepped task called it.  It has no result to keep. */
	.text
SYM_CODE_START(jfo_wake_point)
	bl	jfo_wake
	mov	x30, x0
	ret
SYM_CODE_END(jfo_wake_point)
