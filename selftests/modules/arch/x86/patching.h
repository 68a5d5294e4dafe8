/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The x86-64 part of stale.c, which makes each store into live kernel text happen twice.
 * store_if_patching() runs at the entry of text_poke_memcpy(dst, src, len).  For a one-byte patch,
 * which adds or removes an int3, it stores the byte before the kernel does.
 */
#ifndef _JFT_PATCHING_H
#define _JFT_PATCHING_H

#include <asm/text-patching.h>

#define PATCHING_FUNCTION	"text_poke_memcpy"
#define PATCHING_FLAGS		FTRACE_OPS_FL_SAVE_REGS

static __always_inline void store_if_patching(struct ftrace_regs *call)
{
	const struct pt_regs *regs = ftrace_get_regs(call);

	if (regs->dx == INT3_INSN_SIZE)
		WRITE_ONCE(*(u8 *)regs->di, *(const u8 *)regs->si);
}

#endif /* _JFT_PATCHING_H */
