/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of the analyser, which derives unwind rows from machine code.  A row says where the
 * return address and the caller's frame pointer are, from some offset in the code onwards.  See
 * layout.c for the functions, and <jitframe/layout.h> for the rows.
 */
#ifndef _JF_LAYOUT_LAYOUT_H
#define _JF_LAYOUT_LAYOUT_H

#include <jitframe/layout.h>

/* Where execution goes after an instruction. */
enum jf_flow {
	JF_NEXT,	/* to the next instruction */
	JF_CALL,	/* a direct call of jf_branch_target() */
	JF_JUMP,	/* an unconditional jump to jf_branch_target() */
	/* a conditional branch: to jf_branch_target(), or to the next instruction */
	JF_BRANCH,
	JF_CALL_INDIRECT,
	JF_LEAVES,	/* a return or an indirect jump */
	JF_TRAP,	/* nowhere: a breakpoint, or an instruction that is meant to trap */
	JF_INVALID,	/* unknown: the instruction can't be decoded, or isn't supported */
};

static inline bool jf_code_is_bpf(enum jitframe_code code)
{
	return code == JITFRAME_CODE_BPF_PROG || code == JITFRAME_CODE_BPF_TRAMPOLINE;
}

/*
 * Do two rows unwind in the same way?  Their offsets are ignored, and so are all flags except those
 * that name the registers which hold return addresses.
 */
static inline bool jf_same_rule(const struct jitframe_row *a, const struct jitframe_row *b)
{
	return a->base == b->base && a->cfa == b->cfa && a->bp == b->bp && a->reason == b->reason &&
	       !((a->flags ^ b->flags) & JITFRAME_ROW_RA_REGISTERS);
}

size_t jf_layout_scratch_size(u32 size, enum jitframe_code code);
unsigned int jf_layout_max_rows(u32 size, enum jitframe_code code);
unsigned int jf_layout_derive(const u8 *text, u32 size, enum jitframe_code code, void *scratch,
			      struct jitframe_row *rows, unsigned int max_rows);

#endif /* _JF_LAYOUT_LAYOUT_H */
