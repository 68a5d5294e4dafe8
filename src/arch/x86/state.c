// SPDX-License-Identifier: GPL-2.0
/*
 * The x86-64 stack model of the analyser, which derives unwind rows from machine code.  A struct
 * jf_state says where rsp and rbp point before an instruction, and where the caller's rbp is saved.
 * This file computes how an instruction changes a state, merges states where two paths meet, and
 * converts a state to a row.
 *
 * A place on the stack is a "depth": its distance in bytes below the CFA, which is the value that
 * rsp will have after the return.  A value that is "lost" is unknown to the analyser.
 */
#include "analyser.h"

#define WORD		8
#define RETURN_DEPTH	WORD		/* the depth of the return address */
#define FRAME_DEPTH	(2 * WORD)	/* rbp's depth after "push %rbp; mov %rsp, %rbp" */

const struct jf_state jf_state_at_entry = {
	.sp = RETURN_DEPTH,
	.bp = JF_CALLERS,
	.bp_copy = JF_NO_REG,
};

/*
 * The state in the body of BPF code, between the prologue and the epilogue.  rsp is deliberately
 * not tracked there.  When the kernel patches jumps in the code, it creates paths that an analysis
 * of one snapshot can't see.  Those paths may differ in rsp, but they all have the same rbp.
 */
const struct jf_state jf_state_in_bpf_body = {
	.sp = JF_LOST,
	.bp = FRAME_DEPTH,
	.saves = { FRAME_DEPTH },
	.bp_copy = JF_NO_REG,
};

/* Record why part of @state has become unknown, unless an earlier reason is already recorded. */
static void set_reason(struct jf_state *state, enum jitframe_reason reason)
{
	if (!state->reason)
		state->reason = reason;
}

/*
 * Set *@depth to the depth of the address @reg + @offset.  Returns false, and *@depth is
 * meaningless, unless @reg is rsp or rbp and is known to point into the frame.
 */
static bool locate(const struct jf_state *state, u8 reg, s64 offset, s64 *depth)
{
	s16 base = JF_LOST;

	if (reg == JF_SP)
		base = state->sp;
	else if (reg == JF_BP)
		base = state->bp;
	*depth = (s64)base - offset;
	return base > 0;
}

static bool in_frame(s64 depth)
{
	return depth >= RETURN_DEPTH && depth <= JITFRAME_MAX_FRAME;
}

/* Forget each saved copy of the caller's rbp that overlaps the depths @low to @high, inclusive. */
static void drop_saves(struct jf_state *state, s64 low, s64 high)
{
	unsigned int i;

	for (i = 0; i < JF_NR_SAVES; i++)
		if (state->saves[i] >= low && state->saves[i] - WORD < high)
			state->saves[i] = JF_LOST;
}

static void lose_sp(struct jf_state *state, enum jitframe_reason reason)
{
	state->sp = JF_LOST;
	set_reason(state, reason);
}

static void set_sp(struct jf_state *state, s64 depth)
{
	/* An interrupt may overwrite whatever is below rsp. */
	drop_saves(state, depth + 1, JITFRAME_MAX_FRAME);
	if (in_frame(depth)) {
		state->sp = depth;
		return;
	}
	lose_sp(state, JITFRAME_BAD_DEPTH);
	if (depth < RETURN_DEPTH)
		state->bp = JF_LOST;
}

static bool holds_callers_bp(const struct jf_state *state, u8 reg)
{
	return reg == JF_BP ? state->bp == JF_CALLERS : reg != JF_NO_REG && reg == state->bp_copy;
}

static bool is_saved_at(const struct jf_state *state, u8 reg, s64 offset)
{
	s64 depth;

	return locate(state, reg, offset, &depth) && depth > 0 &&
	       (depth == state->saves[0] || depth == state->saves[1]);
}

/*
 * Apply a store of @width bytes at @reg + @offset, which destroys any saved rbp that it overlaps.
 * @callers_bp says that the stored value is the caller's rbp, so that the store makes a new copy.
 */
static void store(struct jf_state *state, u8 reg, s64 offset, u8 width, bool callers_bp)
{
	s64 depth;

	if (!locate(state, reg, offset, &depth))
		return;
	drop_saves(state, depth - width + 1, depth);
	if (callers_bp && depth >= FRAME_DEPTH && depth <= state->sp && !(depth % WORD))
		state->saves[state->saves[0] != JF_LOST] = depth;
}

/*
 * Apply a write to @reg.  If @callers_bp, the new value is the caller's rbp.  Otherwise it is a
 * value that the analyser doesn't track.
 */
static void assign(struct jf_state *state, u8 reg, bool callers_bp)
{
	if (reg == JF_SP)
		lose_sp(state, JITFRAME_SP_LOST);
	else if (reg == JF_BP)
		state->bp = callers_bp ? JF_CALLERS : JF_LOST;
	else if (callers_bp)
		state->bp_copy = reg;
}

static void pop(struct jf_state *state, u8 reg)
{
	bool callers_bp = is_saved_at(state, JF_SP, 0);

	assign(state, reg, callers_bp);
	if (state->sp)
		set_sp(state, state->sp - WORD);
}

static void move(struct jf_state *state, const struct jf_op *op, bool callers_bp)
{
	s64 depth;

	if (!locate(state, op->src, op->value, &depth))
		assign(state, op->dst, callers_bp && !op->value);
	else if (op->dst == JF_SP)
		set_sp(state, depth);
	else if (op->dst == JF_BP)
		state->bp = in_frame(depth) ? depth : JF_LOST;
}

static bool is_move(const struct jf_op *op, u8 dst, u8 src, s64 value)
{
	return op->effect == JF_MOVE && op->dst == dst && op->src == src && op->value == value;
}

/*
 * Handle two idioms of BPF code that would look like a corrupted stack in an ordinary function.
 * Returns true if @op belongs to one of them, in which case @state is already the state after @op.
 */
static bool apply_bpf_idiom(struct jf_state *state, const struct jf_op *op,
			    enum jitframe_code code)
{
	bool empty = state->sp == RETURN_DEPTH && state->bp == JF_CALLERS;

	/*
	 * A trampoline that skips the rest of the traced function ends with "add $8, %rsp".  That
	 * drops its own return address, and leaves the traced function's return address on top of
	 * the stack.  So the state stays as it is.
	 */
	if (code == JITFRAME_CODE_BPF_TRAMPOLINE)
		return empty && is_move(op, JF_SP, JF_SP, WORD);

	/*
	 * A BPF exception callback adopts the frame of the main program, whose stack and frame
	 * pointers bpf_throw() passes as arguments: "mov %rsi, %rsp; mov %rdx, %rbp".
	 */
	if (empty && is_move(op, JF_SP, JF_SI, 0)) {
		*state = jf_state_in_bpf_body;
		state->bp = JF_IN_DX;
		return true;
	}
	if (state->bp == JF_IN_DX) {
		state->bp = is_move(op, JF_BP, JF_DX, 0) ? FRAME_DEPTH : JF_LOST;
		return true;
	}
	return false;
}

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code)
{
	bool callers_bp = holds_callers_bp(state, op->src);

	state->bp_copy = JF_NO_REG;
	if (jf_code_is_bpf(code) && apply_bpf_idiom(state, op, code))
		return;

	switch (op->effect) {
	case JF_PUSH:
		if (state->sp)
			set_sp(state, state->sp + WORD);
		store(state, JF_SP, 0, WORD, callers_bp);
		break;
	case JF_LEAVE:
		move(state, &(struct jf_op){ .dst = JF_SP, .src = JF_BP }, false);
		pop(state, JF_BP);
		break;
	case JF_POP:
		pop(state, op->dst);
		break;
	case JF_MOVE:
		move(state, op, callers_bp);
		break;
	case JF_LOAD:
		assign(state, op->dst, is_saved_at(state, op->src, op->value));
		break;
	case JF_STORE:
		store(state, op->dst, op->value, 1 << op->width_order, callers_bp);
		break;
	}
	if (op->clobbers_sp)
		assign(state, JF_SP, false);
	if (op->clobbers_bp)
		assign(state, JF_BP, false);
	if (jf_code_is_bpf(code) && state->bp == FRAME_DEPTH)
		state->sp = JF_LOST;
}

/*
 * Merge the states of two paths that reach the same instruction: forget whatever in @state @other
 * doesn't agree with.  Returns whether @state changed.  A merge can change each field only once,
 * from known to lost, which bounds the running time of the analysis.
 */
bool jf_state_meet(struct jf_state *state, const struct jf_state *other)
{
	struct jf_state old = *state;
	unsigned int i;

	if (state->sp != other->sp)
		state->sp = JF_LOST;
	if (state->bp != other->bp)
		state->bp = JF_LOST;
	for (i = 0; i < JF_NR_SAVES; i++)
		if (state->saves[i] != other->saves[0] && state->saves[i] != other->saves[1])
			state->saves[i] = JF_LOST;
	if (state->bp_copy != other->bp_copy)
		state->bp_copy = JF_NO_REG;

	if (jf_state_equal(state, &old))
		return false;
	set_reason(state, other->reason);
	set_reason(state, JITFRAME_CONFLICT);
	return true;
}

/*
 * Is it legitimate for the code to return, or to jump to an unknown place, in @state?  It is not if
 * the code's frame is known to be still on the stack.
 */
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code)
{
	/*
	 * A BPF program may jump indirectly with its frame in place.  A tail call passes the frame
	 * on to the next program, and an indirect goto stays within this program's body.
	 */
	if (code == JITFRAME_CODE_BPF_PROG && state->bp == FRAME_DEPTH)
		return true;
	if (state->sp == JF_LOST)
		return state->bp <= 0;
	return state->sp == RETURN_DEPTH;
}

void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row)
{
	s16 saved = state->saves[0] ?: state->saves[1];

	*row = (struct jitframe_row){};
	if (state->sp == JF_LOST && state->bp <= 0 && state->bp != JF_IN_DX) {
		row->reason = state->reason ?: JITFRAME_SP_LOST;
		return;
	}
	if (state->bp != JF_CALLERS) {
		if (!saved) {
			row->reason = state->reason ?: JITFRAME_BP_LOST;
			return;
		}
		row->bp = -saved;
	}

	if (state->bp == JF_IN_DX) {
		row->base = JITFRAME_DX;
		row->cfa = FRAME_DEPTH;
	} else if (state->bp > 0) {
		row->base = JITFRAME_BP;
		row->cfa = state->bp;
	} else {
		row->base = JITFRAME_SP;
		row->cfa = state->sp;
	}
}
