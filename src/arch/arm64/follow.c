// SPDX-License-Identifier: GPL-2.0
/* Follow x30, x29 and sp through compiled code, for layout/ahead.c. */
#include <arch/compiled.h>

#define KPROBE_BREAK	0xd4200080
#define RECORD_SIZE	16

/* A trail's own field is one of these, or else 1 more than where x29 and x30 were stored. */
#define LINK_KEPT	0
#define LINK_LOST	2

static enum jf_stop set_answer(struct jf_cursor *cursor, enum jf_finding finding, int offset,
			       bool by_record)
{
	cursor->answer = (struct jf_answer){ finding, by_record, offset };
	return JF_ANSWERED;
}

enum jf_stop jf_answer_at_return(struct jf_cursor *cursor)
{
	return cursor->state.arch == LINK_KEPT ? set_answer(cursor, JF_IN_LINK, 0, false) :
						 JF_STUCK;
}

/* A leaf function may move sp, and still have its return address in x30. */
bool jf_path_keeps_entry_state(union jf_path_state state)
{
	return state.arch == LINK_KEPT;
}

/* Hand-written code may save x29 and x30, and yet make no record of them. */
static enum jf_stop answer_whole(struct jf_cursor *cursor)
{
	return cursor->state.arch & 1 ? JF_STUCK : set_answer(cursor, JF_WHOLE, 0, false);
}

/* A record that is there already has the return address.  x30 may be in other use by then. */
static enum jf_stop set_frame(struct jf_cursor *cursor, const struct jf_op *op)
{
	const union jf_path_state state = cursor->state;
	const s64 place = state.sp + op->value;

	if (op->effect != JF_MOVE || op->base != JF_SP || !jf_is_near(place) || place % 8)
		return JF_STUCK;
	if (state.arch == place + 1)
		return set_answer(cursor, JF_IN_LINK, 0, true);
	if (state.arch & 1 || !jf_stack_is_unwritten(state, place, RECORD_SIZE))
		return JF_STUCK;
	return set_answer(cursor, JF_ON_STACK, place + 8, true);
}

/* Returns JF_RUNS_OUT if @op settles nothing. */
static enum jf_stop apply(struct jf_cursor *cursor, const struct jf_op *op)
{
	const bool accesses = op->effect == JF_LOAD || op->effect == JF_STORE;
	union jf_path_state *state = &cursor->state;
	s64 place = state->sp + op->value;

	if (op->clobbers & JF_SET(JF_FP))
		return op->effect == JF_LOAD ? answer_whole(cursor) : set_frame(cursor, op);
	if (op->base == JF_FP && (accesses || op->reg == JF_SP))
		return op->step ? JF_STUCK : answer_whole(cursor);

	if (op->base == JF_SP && op->effect == JF_STORE) {
		if (!jf_is_near(place))
			return JF_STUCK;
		if (op->reg == JF_LR && state->arch == LINK_KEPT && !(place % 8))
			state->arch = place + 1;
		else
			jf_note_stack_write(state, place, op->width);
	}
	if (op->clobbers & JF_SET(JF_SP)) {
		if (op->effect != JF_MOVE || op->base != JF_SP || !jf_is_near(place))
			return JF_STUCK;
		state->sp = place;
	} else if (op->base == JF_SP) {
		if (!jf_is_near(state->sp + op->step))
			return JF_STUCK;
		state->sp += op->step;
	}
	if (state->arch == LINK_KEPT &&
	    (op->clobbers & JF_SET(JF_LR) || (op->base == JF_LR && op->step)))
		state->arch = LINK_LOST;
	return JF_RUNS_OUT;
}

/*
 * Most instructions can be passed without decoding them: they go on to the next, and have no
 * number above 27 in any field that might name a register which they write.
 */
static __always_inline bool is_plain(u32 word, bool takes_branches)
{
	const u32 high = word & (word >> 1) & (word >> 2);	/* three set bits in a row */

	if (word & 1 << 27)	/* loads and stores, and data in registers */
		return !(high & (word & 1 << 25 ? 4 : 4 | 4 << 5 | 4 << 10 | 4 << 16));
	if ((word & 0x1c000000) == 0x10000000)
		return !(high & 4);
	/* A hint; or cbz, tbz or b.cond. */
	return (word & 0xfffff01f) == 0xd503201f ||
	       (!takes_branches && ((word & 0x7c000000) == 0x34000000 || word >> 24 == 0x54));
}

/* "ret", "retaa" or "retab". */
static bool returns_by_link(u32 word)
{
	return word == JF_RET || (word & ~0x400) == 0xd65f0bff;
}

/* A kprobe displaces only one instruction. */
bool jf_begin_reading(struct jf_cursor *cursor)
{
	return true;
}

enum jf_stop jf_follow(struct jf_cursor *cursor)
{
	const u8 *const last = cursor->end - JF_INSN_SIZE < cursor->limit - 1 ?
			       cursor->end - JF_INSN_SIZE : cursor->limit - 1;
	const bool takes_branches = cursor->takes_branches;
	enum jf_stop stop = JF_RUNS_OUT;
	const u8 *at = cursor->at;
	struct jf_op op;

	for (; at <= last && stop == JF_RUNS_OUT; at += JF_INSN_SIZE) {
		u32 word = READ_ONCE(*(const u32 *)at);

		if (is_plain(word, takes_branches))
			continue;
		if (unlikely(word == KPROBE_BREAK)) {
			cursor->met_probe = true;
			if (jf_unprobe(at, cursor->plain))
				word = jf_word(cursor->plain);
		}
		jf_decode(word, &op);

		switch (op.flow) {
		case JF_NEXT:
			stop = apply(cursor, &op);
			break;
		case JF_CALL:
			stop = jf_is_inner_call(cursor, at + op.value) ? JF_STUCK :
									 answer_whole(cursor);
			break;
		case JF_CALL_INDIRECT:
			stop = answer_whole(cursor);
			break;
		case JF_JUMP:
		case JF_BRANCH:
			cursor->target = at + op.value;
			stop = op.flow == JF_JUMP ? JF_JUMPS : JF_FORKS;
			break;
		case JF_LEAVES:
			stop = returns_by_link(word) ? jf_answer_at_return(cursor) : JF_STUCK;
			break;
		default:
			cursor->target = at;
			/* A kprobe that has just gone hid something else. */
			stop = op.flow == JF_TRAP && word != KPROBE_BREAK ? JF_TRAPS : JF_STUCK;
		}
	}
	cursor->at = at;
	return stop;
}
