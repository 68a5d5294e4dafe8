/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/linkage.h>
#include <asm/assembler.h>

/*
 * When a single-stepped task calls __schedule(), step.c stops stepping and makes __schedule()
 * return here.  jfo_wake() starts the stepping again, and gives the real return address.
 * __schedule() returns no value, so x0 may be overwritten.
 */
	.text
SYM_CODE_START(jfo_wake_point)
	bl	jfo_wake
	mov	x30, x0
	ret
SYM_CODE_END(jfo_wake_point)
