// SPDX-License-Identifier: GPL-2.0
/*
 * Interpret arm64 instructions for src/compiled/ahead.c, which reads on from an interrupted
 * instruction of a compiled function to learn whether the function has a frame record, and if not,
 * where its return address is.  This file tracks sp, x29 and x30 along one path.  <arch/compiled.h>
 * documents the non-static functions.
 *
 * A "place" is a stack address, as an offset from sp at the start of the reading.
 */
#include <arch/compiled.h>

#define KPROBE_BREAK	0xd4200080
#define POP_SHADOW	0xf85f8e5e	/* ldr x30, [x18, #-8]! */
#define RECORD_SIZE	16

/*
 * On arm64, the arch field of union jf_path_state says what the path has done with the value that
 * x30 had at its start.  It is one of these three constants, or else the path has stored x29 and
 * x30 as a pair, and the field is the pair's place plus 1.  That place is a multiple of 8, so only
 * the last case gives an odd number.
 */
#define LINK_KEPT	0	/* x30 is unchanged */
#define LINK_LOST	2	/* x30 has been overwritten */
#define LINK_POPPED	4	/* x30 has been reloaded from the shadow call stack */

static enum jf_stop set_answer(struct jf_cursor *cursor, enum jf_finding finding, int offset,
			       bool by_record)
{
	cursor->answer = (struct jf_answer){ finding, by_record, offset };
	return JF_ANSWERED;
}

enum jf_stop jf_answer_at_return(struct jf_cursor *cursor)
{
	if (cursor->state.arch == LINK_POPPED)
		return set_answer(cursor, JF_IN_SHADOW, 0, false);
	return cursor->state.arch == LINK_KEPT ? set_answer(cursor, JF_IN_LINK, 0, false) :
						 JF_STUCK;
}

/* A leaf function may move sp, and still have its return address in x30. */
bool jf_path_keeps_entry_state(union jf_path_state state)
{
	return state.arch == LINK_KEPT;
}

/*
 * The path has come to a call or a use of x29, which implies that the function has a frame record.
 * Answer that the chain of records is complete.  But give up if the path has stored x29 and x30
 * without pointing x29 at them, as hand-written code may: then the instruction proves nothing.
 */
static enum jf_stop answer_whole(struct jf_cursor *cursor)
{
	return cursor->state.arch & 1 ? JF_STUCK : set_answer(cursor, JF_WHOLE, 0, false);
}

/*
 * @op writes x29, and is not a load.  If it points x29 at a place on the stack, the function is
 * setting up its frame record there.  If this path stored the record, the return address is still
 * in x30 at the interrupted instruction.  If the record was stored before the interruption, take
 * the address from the record, because x30 may have been reused since.
 */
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

/*
 * Apply @op, which is not a transfer of control, to the cursor's state.  Returns JF_ANSWERED if @op
 * reveals the answer, JF_STUCK if its effect can't be tracked, and JF_RUNS_OUT to go on reading.
 */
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
	if ((state->arch == LINK_KEPT || state->arch == LINK_POPPED) &&
	    (op->clobbers & JF_SET(JF_LR) || (op->base == JF_LR && op->step)))
		state->arch = LINK_LOST;
	return JF_RUNS_OUT;
}

/*
 * A fast test for instructions that can be skipped without decoding, as most can.  It returns true
 * if @word falls through to the next instruction and can't write x29, x30 or sp, because no field
 * that might name a written register holds a number above 27.  Unless @takes_branches, a
 * conditional branch is skipped too.
 */
static __always_inline bool is_plain(u32 word, bool takes_branches)
{
	/*
	 * Bit n of high is set if bits n to n + 2 of @word are.  So bit 2 of a 5-bit register field
	 * is set in high exactly if the register's number is 28 or more.
	 */
	const u32 high = word & (word >> 1) & (word >> 2);

	if (word & 1 << 27)	/* loads, stores, and data processing on registers */
		return !(high & (word & 1 << 25 ? 4 : 4 | 4 << 5 | 4 << 10 | 4 << 16));
	if ((word & 0x1c000000) == 0x10000000)
		return !(high & 4);
	/* A hint; or cbz, tbz or b.cond. */
	return (word & 0xfffff01f) == 0xd503201f ||
	       (!takes_branches && ((word & 0x7c000000) == 0x34000000 || word >> 24 == 0x54));
}

/* Is @word a return through x30: "ret", "retaa" or "retab"? */
static bool returns_by_link(u32 word)
{
	return word == JF_RET || (word & ~0x400) == 0xd65f0bff;
}

/*
 * Does the jump at @at end a thunk of kernel_calls.h: "adrp x16", "ldr x16, [x16, #n]", and "br
 * x16" or "ret x16"?  A jump through a global variable is a tail call, and not a jump table.
 */
static bool ends_thunk(const struct jf_cursor *cursor, const u8 *at)
{
	return at - cursor->start >= 2 * JF_INSN_SIZE && (jf_word(at) & ~0x400000) == 0xd61f0200 &&
	       (jf_word(at - JF_INSN_SIZE) & 0xffc003ff) == 0xf9400210 &&
	       (jf_word(at - 2 * JF_INSN_SIZE) & 0x9f00001f) == 0x90000010;
}

/*
 * On arm64 a kprobe overwrites exactly one instruction, so reading never starts in the middle of
 * the overwritten bytes, and there is nothing to prepare.
 */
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
		/*
		 * With a shadow call stack, an epilogue pops the return address from there after it
		 * has popped the frame record.  The push is in the prologue, where a path ends as
		 * soon as it has made the record, so this path hasn't changed x18 or pushed.
		 */
		if (word == POP_SHADOW && cursor->state.arch == LINK_KEPT) {
			cursor->state.arch = LINK_POPPED;
			continue;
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
			stop = returns_by_link(word) || ends_thunk(cursor, at) ?
			       jf_answer_at_return(cursor) : JF_STUCK;
			break;
		default:
			cursor->target = at;
			/*
			 * If the word is still a kprobe's brk, the kprobe was removed before
			 * jf_unprobe() could find it.  The original instruction is then unknown, so
			 * don't report a trap.
			 */
			stop = op.flow == JF_TRAP && word != KPROBE_BREAK ? JF_TRAPS : JF_STUCK;
		}
	}
	cursor->at = at;
	return stop;
}
