/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_LAYOUT_H
#define _JF_LAYOUT_LAYOUT_H

#include <jitframe/layout.h>

/* Where execution goes next. */
enum jf_flow {
	JF_NEXT,
	JF_CALL,	/* to jf_branch_target() */
	JF_JUMP,	/* likewise */
	JF_BRANCH,	/* likewise, or to the next instruction */
	JF_CALL_INDIRECT,
	JF_LEAVES,	/* a return or an indirect jump */
	JF_TRAP,
	JF_INVALID,
};

/* Questions about the types of <jitframe/layout.h>. */
static inline bool jf_code_is_bpf(enum jitframe_code code)
{
	return code == JITFRAME_CODE_BPF_PROG || code == JITFRAME_CODE_BPF_TRAMPOLINE;
}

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
