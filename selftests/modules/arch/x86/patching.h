/* SPDX-License-Identifier: GPL-2.0 */
/* Where x86-64 stores into live text: see stale.c. */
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
