// SPDX-License-Identifier: GPL-2.0
/*
 * The arm64 stack model of the analyser, which derives unwind rows from machine code.  A struct
 * jf_state says where sp and x29 point before an instruction, and where the return addresses are.
 * This file computes how an instruction changes a state, merges states where two paths meet, and
 * converts a state to a row.
 *
 * A place on the stack is a "depth": its distance in bytes below the value that sp had at the
 * code's entry.  A value that is "lost" is unknown to the analyser.  Code that was called from a
 * function's tracing site has two return addresses: the "inner" one into the traced function, and
 * the "outer" one into that function's caller.  Other code has only an outer one.
 *
 * The kernel's unwinder follows x29, and jitframe can only add frames to what it finds.  So a row
 * is known only while x29 still has the caller's value, or points to the code's own frame record.
 */
#include "analyser.h"

#define RECORD		16	/* bytes in a frame record */
#define X2		2
#define X9		9
#define X10		10
/* The registers in which a row can say that a return address is.  No other copies are tracked. */
#define NAMEABLE	(JF_SET(X9) | JF_SET(X10) | JF_SET(JF_LR))

const struct jf_state jf_state_at_entry = { .outer = JF_SET(JF_LR) };

const struct jf_state jf_state_after_site = {
	.outer = JF_SET(X9),
	.inner = JF_SET(JF_LR),
	.traced = true,
};

/*
 * The state in the body of BPF code, where only x29 is tracked.  When the kernel patches jumps in
 * the code, it creates paths that an analysis of one snapshot can't see, and x29 is all that those
 * paths are sure to agree on.
 */
const struct jf_state jf_state_in_bpf_body = { .sp = JF_LOST, .fp = RECORD, .record = RECORD };

/* Record why part of @state has become unknown, unless an earlier reason is already recorded. */
static void set_reason(struct jf_state *state, enum jitframe_reason reason)
{
	if (!state->reason)
		state->reason = reason;
}

/*
 * Set *@depth to the depth of the address @reg + @offset.  Returns false, and *@depth is
 * meaningless, unless @reg is sp or x29 and is known to point into the frame.
 */
static bool locate(const struct jf_state *state, u8 reg, s32 offset, s32 *depth)
{
	s16 base = JF_LOST;

	if (reg == JF_SP)
		base = state->sp;
	else if (reg == JF_FP && state->fp != JF_CALLERS)
		base = state->fp;
	*depth = base - offset;
	return base != JF_LOST;
}

/*
 * The bytes from depth @deep up to, but not including, depth @shallow are overwritten.  Forget the
 * frame records that overlap them.  The inner record is forgotten whenever the outer one is.
 */
static void drop_records(struct jf_state *state, s32 deep, s32 shallow)
{
	if (deep > state->record - RECORD && shallow < state->record)
		state->record = 0;
	if (!state->record || (deep > state->record && shallow < state->record + RECORD))
		state->inner_record = false;
}

static void lose_sp(struct jf_state *state, enum jitframe_reason reason)
{
	state->sp = JF_LOST;
	set_reason(state, reason);
}

static void set_sp(struct jf_state *state, s32 depth)
{
	/* An exception overwrites whatever is below sp. */
	drop_records(state, 2 * JITFRAME_MAX_FRAME, depth);
	if (depth >= 0 && depth <= JITFRAME_MAX_FRAME)
		state->sp = depth;
	else
		lose_sp(state, JITFRAME_BAD_DEPTH);
}

static void clobber(struct jf_state *state, u32 registers)
{
	state->outer &= ~registers;
	state->inner &= ~registers;
	if (registers & JF_SET(JF_FP))
		state->fp = JF_LOST;
	if (registers & JF_SET(JF_SP))
		lose_sp(state, JITFRAME_SP_LOST);
}

/* Apply @reg = @base + @offset to @state.  The value of @base is taken from the state @before. */
static void move(struct jf_state *state, const struct jf_state *before, u8 reg, u8 base, s32 offset)
{
	s32 depth;
	bool in_frame = locate(before, base, offset, &depth);

	if (in_frame && reg == JF_SP) {
		set_sp(state, depth);
		return;
	}
	clobber(state, JF_SET(reg));
	if (in_frame && reg == JF_FP && depth >= RECORD && depth <= JITFRAME_MAX_FRAME)
		state->fp = depth;
	if (!offset && (before->outer & JF_SET(base)))
		state->outer |= JF_SET(reg) & NAMEABLE;
	if (!offset && (before->inner & JF_SET(base)))
		state->inner |= JF_SET(reg) & NAMEABLE;
}

/*
 * An stp has stored x29 and @reg at @depth.  If the values that they had in the state @before make
 * that the outer or the inner frame record, note the record in @state.
 */
static void make_record(struct jf_state *state, const struct jf_state *before, u8 reg, s32 depth)
{
	if (depth < RECORD || depth > state->sp || depth % 8)
		return;
	if (before->fp == JF_CALLERS && (before->outer & JF_SET(reg))) {
		state->record = depth;
		state->inner_record = false;
	} else if (state->record && before->fp == state->record && depth == before->fp + RECORD &&
		   (before->inner & JF_SET(reg))) {
		state->inner_record = true;
	}
}

/*
 * An ldp has loaded x29 and @reg from @depth.  If the state @before has a frame record there, note
 * in @state that the two registers now hold that record's frame pointer and return address.
 */
static void take_record(struct jf_state *state, const struct jf_state *before, u8 reg, s32 depth)
{
	if (before->record && depth == before->record) {
		state->fp = JF_CALLERS;
		state->outer |= JF_SET(reg) & NAMEABLE;
	} else if (before->inner_record && depth == before->record + RECORD) {
		state->fp = before->record;
		state->inner |= JF_SET(reg) & NAMEABLE;
	}
}

static void access(struct jf_state *state, const struct jf_op *op)
{
	const struct jf_state before = *state;
	s32 depth;
	bool in_frame = locate(&before, op->base, op->value, &depth);

	if (op->step)
		move(state, &before, op->base, op->base, op->step);
	clobber(state, op->clobbers);
	if (in_frame && op->effect == JF_STORE)
		drop_records(state, depth, depth - op->width);

	/*
	 * Only an ldp or stp of x29 within the frame can make or read a record.  Skip one that also
	 * writes x29 back as its base, since the architecture makes that result unpredictable.
	 */
	if (!in_frame || op->reg == JF_NO_REG || (op->step && op->base == JF_FP))
		return;
	if (op->effect == JF_STORE)
		make_record(state, &before, op->reg, depth);
	else
		take_record(state, &before, op->reg, depth);
}

/* Would an unwinder that follows frame records from x29 find all of the code's return addresses? */
static bool is_chained(const struct jf_state *state)
{
	if (state->traced)
		return state->inner_record && state->fp == state->record + RECORD;
	return state->record && state->fp == state->record;
}

static bool is_move(const struct jf_op *op, u8 reg, u8 base)
{
	return op->effect == JF_MOVE && op->reg == reg && op->base == base && !op->value;
}

static bool pops_record(const struct jf_op *op)
{
	return op->effect == JF_LOAD && op->reg == JF_LR && op->base == JF_SP && !op->value &&
	       op->step == RECORD;
}

static void apply(struct jf_state *state, const struct jf_op *op)
{
	const struct jf_state before = *state;

	if (op->effect == JF_MOVE)
		move(state, &before, op->reg, op->base, op->value);
	else if (op->effect)
		access(state, op);
	else
		clobber(state, op->clobbers);
}

static void apply_in_bpf(struct jf_state *state, const struct jf_op *op, enum jitframe_code code)
{
	/*
	 * A BPF exception callback adopts the frame of the main program, whose frame pointer
	 * bpf_throw() passes as the third argument: "mov x29, x2".
	 */
	if (code == JITFRAME_CODE_BPF_PROG && is_move(op, JF_FP, X2) &&
	    jf_state_equal(state, &jf_state_at_entry)) {
		*state = jf_state_in_bpf_body;
		return;
	}
	/*
	 * sp isn't tracked in the body.  But when the epilogue pops a frame record, sp must point
	 * to the record that x29 points to, or the code couldn't return.  So sp is known again.
	 */
	if (is_chained(state) && pops_record(op))
		state->sp = state->fp;

	apply(state, op);

	/*
	 * A trampoline that has called the traced function itself drops the inner return address,
	 * and does "mov x30, x9" to return straight to that function's caller.  From then on it has
	 * only one return address.
	 */
	if (code == JITFRAME_CODE_BPF_TRAMPOLINE && is_move(op, JF_LR, X9) && !state->inner &&
	    !state->inner_record)
		state->traced = false;
	if (is_chained(state)) {
		state->sp = JF_LOST;
		state->outer = 0;
		state->inner = 0;
		state->reason = 0;
	}
}

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code)
{
	if (jf_code_is_bpf(code))
		apply_in_bpf(state, op, code);
	else
		apply(state, op);
}

/*
 * Merge the states of two paths that reach the same instruction: forget whatever in @state @other
 * doesn't agree with.  Returns whether @state changed.  A merge can change each field, and each
 * register in a mask, only once, from known to lost.  That bounds the running time of the analysis.
 */
bool jf_state_meet(struct jf_state *state, const struct jf_state *other)
{
	const struct jf_state old = *state;

	if (state->sp != other->sp)
		state->sp = JF_LOST;
	if (state->fp != other->fp || state->traced != other->traced)
		state->fp = JF_LOST;
	if (state->record != other->record || state->traced != other->traced)
		state->record = 0;
	state->inner_record &= other->inner_record && state->record;
	state->outer &= other->outer;
	state->inner &= other->inner;

	if (jf_state_equal(state, &old))
		return false;
	set_reason(state, other->reason);
	/*
	 * If the paths differ only in which registers hold copies of a return address, another copy
	 * may remain.  So don't record that as a conflict.
	 */
	if (state->sp != old.sp || state->fp != old.fp || state->record != old.record)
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
	if (code == JITFRAME_CODE_BPF_PROG && is_chained(state))
		return true;
	return state->fp <= JF_CALLERS && state->sp <= 0;
}

/*
 * Choose one of @registers, which all hold the same return address, and return its
 * JITFRAME_ROW_RA_* flag, or 0 if none is suitable.  A row lists its return addresses in the order
 * of the flags: x10, x30, x9.  So the flag must come later than @after, which is the flag chosen
 * for the inner address, or 0.
 */
static u8 flag_for(u32 registers, u8 after)
{
	if ((registers & JF_SET(JF_LR)) && after < JITFRAME_ROW_RA_X30)
		return JITFRAME_ROW_RA_X30;
	if ((registers & JF_SET(X10)) && !after)
		return JITFRAME_ROW_RA_X10;
	return (registers & JF_SET(X9)) && after < JITFRAME_ROW_RA_X9 ? JITFRAME_ROW_RA_X9 : 0;
}

void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row)
{
	const u8 inner = flag_for(state->inner, 0), outer = flag_for(state->outer, inner);
	const bool has_record = state->record && state->fp == state->record;
	enum jitframe_reason reason = JITFRAME_RA_LOST;

	if (is_chained(state) || (has_record && inner)) {
		*row = (struct jitframe_row){
			.base = JITFRAME_BP,
			.cfa = state->fp,
			.bp = -state->record,
			.flags = has_record ? inner : 0,
		};
		return;
	}
	if (state->fp == JF_CALLERS && state->sp != JF_LOST && outer && !!inner == state->traced) {
		*row = (struct jitframe_row){
			.base = JITFRAME_SP,
			.cfa = state->sp,
			.flags = inner | outer,
		};
		return;
	}

	if (state->fp != JF_CALLERS && !has_record)
		reason = state->reason ?: JITFRAME_BP_LOST;
	else if (state->sp == JF_LOST)
		reason = state->reason ?: JITFRAME_SP_LOST;
	*row = (struct jitframe_row){ .reason = reason };
}
