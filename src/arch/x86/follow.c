// SPDX-License-Identifier: GPL-2.0
/*
 * Interpret x86-64 instructions for src/compiled/ahead.c, which reads on from an interrupted
 * instruction of a compiled function to learn whether the function has a frame record, and if not,
 * where its return address is.  This file tracks rsp and the uses of rbp along one path.
 * <arch/compiled.h> documents the non-static functions.
 *
 * A "place" is a stack address, as an offset from rsp at the start of the reading.  On x86-64, the
 * arch field of union jf_path_state is nonzero once the path has pushed rbp.
 */
#include <arch/compiled.h>

#include "compiled/compiled.h"

#define WORD		8
#define MAX_LENGTH	16
#define RET		0xc3
#define JMP_32		0xe9

/*
 * A cache of decoded instructions, separate from the jf_memo that the analysis of BPF code uses.
 * Compiled code has far more kinds of instruction, and would evict the BPF entries.
 */
static struct jf_memo memo;

/* Answer that the return address is at @place, unless the path writes that word before using it. */
static enum jf_stop answer_on_stack(struct jf_cursor *cursor, int place, bool by_record)
{
	if (!jf_stack_is_unwritten(cursor->state, place, WORD))
		return JF_STUCK;
	cursor->answer = (struct jf_answer){ JF_ON_STACK, by_record, place };
	return JF_ANSWERED;
}

enum jf_stop jf_answer_at_return(struct jf_cursor *cursor)
{
	return answer_on_stack(cursor, cursor->state.sp, false);
}

bool jf_path_keeps_entry_state(union jf_path_state state)
{
	return !state.all;
}

/*
 * The path has come to a call or a use of rbp, which implies that the function has a frame record.
 * Answer that the chain of records is complete.  But give up if the path has pushed rbp without
 * making it the frame pointer, as hand-written code may: then the instruction proves nothing.
 */
static enum jf_stop answer_whole(struct jf_cursor *cursor)
{
	cursor->answer = (struct jf_answer){ JF_WHOLE };
	return cursor->state.arch ? JF_STUCK : JF_ANSWERED;
}

static enum jf_stop move_sp(union jf_path_state *state, s64 by)
{
	if (!jf_is_near(state->sp + by))
		return JF_STUCK;
	state->sp += by;
	return JF_RUNS_OUT;
}

/*
 * Apply @op, which is not a transfer of control, to the cursor's state.  Returns JF_ANSWERED if @op
 * reveals the answer, JF_STUCK if its effect can't be tracked, and JF_RUNS_OUT to go on reading.
 */
static enum jf_stop apply(struct jf_cursor *cursor, const struct jf_op *op)
{
	union jf_path_state *state = &cursor->state;

	if (op->clobbers_sp || op->clobbers_bp)
		return JF_STUCK;
	switch (op->effect) {
	case JF_PUSH:
		state->arch |= op->src == JF_BP;
		jf_note_stack_write(state, state->sp - WORD, WORD);
		return move_sp(state, -WORD);
	case JF_POP:
		if (op->dst == JF_BP)
			return answer_whole(cursor);
		return op->dst == JF_SP ? JF_STUCK : move_sp(state, WORD);
	case JF_LEAVE:
		return answer_whole(cursor);
	case JF_STORE:
		if (op->dst == JF_BP)
			return answer_whole(cursor);
		if (!jf_is_near(state->sp + op->value))
			return JF_STUCK;
		jf_note_stack_write(state, state->sp + op->value, 1 << op->width_order);
		return JF_RUNS_OUT;
	case JF_MOVE:
		if (op->src == JF_SP && op->dst == JF_SP)
			return move_sp(state, op->value);
		/* "mov %rsp, %rbp" makes a record: the return address is above the saved rbp. */
		if (op->src == JF_SP && op->dst == JF_BP && !op->value)
			return answer_on_stack(cursor, state->sp + WORD, true);
		fallthrough;
	default:
		if (op->src == JF_BP)
			return answer_whole(cursor);
		return op->dst == JF_SP || op->dst == JF_BP ? JF_STUCK : JF_RUNS_OUT;
	}
}

/*
 * Copy @size bytes of code from @at, of which only @room may be read; fill the rest with zeros.
 * barrier() keeps the compiler from reading the live code again in place of the copy.
 */
static __always_inline void copy_code(u8 *copy, u32 size, const u8 *at, u32 room)
{
	if (likely(room >= size)) {
		__builtin_memcpy(copy, at, size);
	} else {
		__builtin_memset(copy, 0, size);
		while (room--)
			copy[room] = at[room];
	}
	barrier();
}

/*
 * The instruction at @at is an int3 or a 5-byte jump, so it may belong to a kprobe.  Copy the code
 * to cursor->plain, and restore in the copy any bytes that a kprobe has overwritten.
 */
static void unprobe(struct jf_cursor *cursor, const u8 *at)
{
	copy_code(cursor->plain, sizeof(cursor->plain), at, cursor->end - at);
	cursor->probed = at;
	cursor->displaced = jf_unprobe(at, cursor->plain);
	cursor->met_probe |= !!cursor->displaced;
}

static __always_inline bool is_displaced(const struct jf_cursor *cursor, const u8 *at)
{
	return (unsigned long)at - (unsigned long)cursor->probed < cursor->displaced;
}

/*
 * Reading can start in the middle of the five bytes that an optimised kprobe's jump has
 * overwritten.  The kprobe's out-of-line buffer runs copies of those instructions, and an interrupt
 * in a copy is mapped back to the original's address.  So look for such a kprobe in the four bytes
 * before cursor->at.  Returns false if there is one, and its original bytes can't be recovered.
 */
bool jf_begin_reading(struct jf_cursor *cursor)
{
	const u8 *at = cursor->at;

	while (at-- > cursor->start && cursor->at - at < JF_PATCH_SIZE) {
		const u8 first = READ_ONCE(*at);

		if (first != JF_INT3 && first != JMP_32)
			continue;
		unprobe(cursor, at);
		if (is_displaced(cursor, cursor->at))
			return *cursor->plain != JF_INT3;
	}
	return true;
}

/*
 * Decode the instruction at @at into @op, as it would be without any kprobe.  Returns the
 * instruction's first byte.
 *
 * Work on a copy, because another CPU may change the first byte to or from an int3 at any time.
 * The other bytes are safe: text_poke_bp() changes them only while the first byte is an int3,
 * with an IPI to every CPU before and after, and this CPU has interrupts off.
 */
static __always_inline u8 read_op(struct jf_cursor *cursor, const u8 *at, struct jf_op *op)
{
	const u32 room = cursor->end - at;
	u8 copy[MAX_LENGTH] JF_NOT_CLEARED;
	const u8 *code = copy;

	if (unlikely(is_displaced(cursor, at))) {
		code = cursor->plain + (at - cursor->probed);
	} else {
		copy_code(copy, sizeof(copy), at, room);
		if (*copy == JF_INT3 || *copy == JMP_32) {
			unprobe(cursor, at);
			code = cursor->plain;
		}
	}
	jf_memo_decode(&memo, code, room, op);
	return *code;
}

enum jf_stop jf_follow(struct jf_cursor *cursor)
{
	enum jf_stop stop = JF_RUNS_OUT;
	const u8 *at = cursor->at;
	struct jf_op op;

	if (jf_is_return_thunk(at))
		return jf_answer_at_return(cursor);
	while (at < cursor->limit && stop == JF_RUNS_OUT) {
		const u8 first = read_op(cursor, at, &op);

		at += op.length;
		switch (op.flow) {
		case JF_NEXT:
			if (op.effect)
				stop = apply(cursor, &op);
			break;
		case JF_CALL:
			if (jf_is_inner_call(cursor, at + op.value))
				stop = JF_STUCK;
			else if (!jf_is_called_without_frame(at + op.value))
				stop = answer_whole(cursor);
			break;
		case JF_CALL_INDIRECT:
			stop = answer_whole(cursor);
			break;
		case JF_BRANCH:
			if (!cursor->takes_branches)
				break;
			fallthrough;
		case JF_JUMP:
			cursor->target = at + op.value;
			stop = op.flow == JF_JUMP ? JF_JUMPS : JF_FORKS;
			break;
		case JF_LEAVES:
			stop = first == RET ? jf_answer_at_return(cursor) : JF_STUCK;
			break;
		default:
			cursor->target = at - op.length;
			/*
			 * A ud2 is a real trap.  An int3 may be a temporary breakpoint that covers
			 * any instruction, so nothing can be concluded from it.
			 */
			stop = op.flow == JF_TRAP && first != JF_INT3 ? JF_TRAPS : JF_STUCK;
		}
	}
	cursor->at = at;
	return stop;
}
