/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_LAYOUT_STATE_H
#define _JF_ARCH_X86_LAYOUT_STATE_H

#include <jitframe/layout.h>

#include "layout/code.h"
#include "layout/decode.h"

/* Places on the stack are depths: positive distances below the CFA. */
#define JF_LOST		0	/* no known place */
#define JF_CALLERS	(-1)	/* rbp is still the caller's */
#define JF_IN_DX	(-2)	/* the frame pointer is in rdx, and about to be loaded */

#define JF_NR_SAVES	2

/* What is proven about the stack before one instruction. */
struct jf_state {
	s16 sp;			/* where rsp points */
	s16 bp;			/* where rbp points */
	s16 saves[JF_NR_SAVES];	/* the first and the latest copy of the caller's rbp */
	u8 carrier;		/* a register that the last instruction copied it to */
	u8 reason;		/* why something was first lost */
};

extern const struct jf_state jf_state_at_entry, jf_state_in_bpf_body;

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b)
{
	return a->sp == b->sp && a->bp == b->bp && a->saves[0] == b->saves[0] &&
	       a->saves[1] == b->saves[1] && a->carrier == b->carrier;
}

/* A load or a store of a local variable: through the frame pointer, below the saves. */
static inline bool jf_is_local_access(const struct jf_state *state, const struct jf_op *op)
{
	s64 above = state->bp - op->value - (1 << op->width_order);

	if (state->bp <= 0 || above < state->saves[0] || above < state->saves[1] ||
	    op->clobbers_sp || op->clobbers_bp)
		return false;
	if (op->effect == JF_STORE)
		return op->dst == JF_BP;
	return op->effect == JF_LOAD && op->src == JF_BP && op->dst != JF_SP && op->dst != JF_BP;
}

/* False only if jf_state_apply() would do nothing. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	if (state->carrier != JF_NO_REG || state->bp == JF_IN_DX)
		return true;
	return op->effect && !jf_is_local_access(state, op);
}

#endif /* _JF_ARCH_X86_LAYOUT_STATE_H */
