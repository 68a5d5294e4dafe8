/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_LAYOUT_STATE_H
#define _JF_ARCH_ARM64_LAYOUT_STATE_H

#include <jitframe/layout.h>

#include "layout/code.h"
#include "layout/decode.h"

/* Places on the stack are depths: distances below the CFA. */
#define JF_LOST		(-1)	/* no known place */
#define JF_CALLERS	0	/* x29 is still the caller's */

/*
 * What is proven about the stack before one instruction.
 *
 * Code that a tracing site called has two return addresses.  The inner one leads to the traced
 * function, and the outer one to that function's caller.  Other code has only an outer one.
 */
struct jf_state {
	u32 outer, inner;	/* the registers that hold them */
	s16 sp;			/* where sp points */
	s16 fp;			/* where x29 points */
	s16 record;		/* the frame record of the caller's x29 and the outer one, or 0 */
	bool traced;		/* there is an inner one */
	bool inner_record;	/* just below that record is one of its address and the inner one */
	u8 reason;		/* why something was first lost */
};

extern const struct jf_state jf_state_at_entry, jf_state_after_site, jf_state_in_bpf_body;

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b)
{
	return a->outer == b->outer && a->inner == b->inner && a->sp == b->sp && a->fp == b->fp &&
	       a->record == b->record && a->traced == b->traced &&
	       a->inner_record == b->inner_record;
}

/* False only if jf_state_apply() would do nothing. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	u32 followed = state->outer | state->inner | JF_SET(JF_FP) | JF_SET(JF_SP);

	return (op->clobbers | JF_SET(op->base)) & followed;
}

#endif /* _JF_ARCH_ARM64_LAYOUT_STATE_H */
