// SPDX-License-Identifier: GPL-2.0
/*
 * Generate random arm64 functions for layout_test.c.  They are built from nested blocks, each of
 * which leaves the stack as it found it.  Between blocks, the return address is either in the frame
 * record or in exactly one register.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "a64.h"
#include "code.h"
#include "generate.h"

#define MAX_NESTING	5
#define FULL		(MAX_CODE / 4)	/* start no more blocks beyond this */
#define VARIES		(-1)

static struct function *out;
static struct truth state;
static bool allow_unsupported;	/* may emit code for which rows can be unknown */

/*
 * Emit the instruction @word, record the current state as the truth before it, and return its
 * offset.
 */
static unsigned int emit(uint32_t word)
{
	state.offset = out->size;
	out->truths[out->nr_truths++] = state;
	memcpy(out->code + out->size, &word, sizeof(word));
	out->size += sizeof(word);
	return state.offset;
}

static uint32_t any_branch(int distance)
{
	return ONE_OF(((uint32_t[]){ B_NE(distance), CBZ(distance), TBZ(distance) }));
}

/* Replace the placeholder at @offset with a branch to the next instruction to be emitted. */
static void land(unsigned int offset, bool conditional)
{
	const int distance = (out->size - offset) / 4;
	const uint32_t word = conditional ? any_branch(distance) : B(distance);

	memcpy(out->code + offset, &word, sizeof(word));
}

/*
 * Emit an instruction that doesn't change the frame.  To catch mistakes in the decoder, some of the
 * choices read sp, x29 or x30, or have encodings that resemble a write to them.
 */
static void plain_instruction(void)
{
	static const uint32_t choices[] = {
		NOP, BTI_JC, MOV(0, LR), MOV(19, FP), ADD(1, SP, 8), LDUR(2, SP, 0), STUR(LR, 0, 0),
		0xf10043ff /* cmp sp, #16 */, 0xeb1e03bf /* cmp x29, x30 */,
		0xf24003bf /* tst x29, #1 */, 0xfa5e03a9 /* ccmp x29, x30, #9, eq */,
		0xf980001d /* prfm #29, [x0] */, 0x3dc0001d /* ldr q29, [x0] */,
		0xad40781d /* ldp q29, q30, [x0] */, 0xf940001f /* ldr xzr, [x0] */,
		0x8b01001f /* add xzr, x0, x1 */, 0xf83d001f /* stadd x29, [x0] */,
		0xd51bd05e /* msr tpidr_el0, x30 */, 0x9b1e7fa0 /* mul x0, x29, x30 */,
		0xd5033bbf /* dmb ish */, 0xc8a1fc02 /* casl x1, x2, [x0] */,
	};

	if (state.saved && !(rand() % 4))
		emit(ONE_OF(((uint32_t[]){ BL(FAR), BLR(3), MOVZ(LR, 1), MOVZ(9, 1) })));
	else
		emit(ONE_OF(choices));
}

static void emit_and_grow(uint32_t word, int bytes)
{
	emit(word);
	if (state.sp != VARIES)
		state.sp += bytes;
}

/* Move the return address into register @to, and overwrite the register that held it. */
static void move_return(unsigned int to)
{
	const unsigned int from = __builtin_ctz(state.holders);

	emit(rand() % 2 ? MOV(to, from) : ADD(to, from, 0));
	state.holders |= 1U << to;
	if (from != to)
		emit(MOVZ(from, 7));
	state.holders = 1U << to;
}

/* Emit @word, which loads the frame record into x29 and @holder, and adds @popped to sp. */
static void take_record(uint32_t word, unsigned int holder, int popped)
{
	emit(word);
	state = (struct truth){ state.offset, state.sp - popped, 0, 0, true, 1U << holder };
}

/* Emit an epilogue that undoes the whole frame, and then a return or a tail call. */
static void leave_function(void)
{
	const struct truth before = state;

	if (state.saved) {
		emit(ADD(SP, FP, 0));
		state.sp = state.bp;
		take_record(POP_PAIR(FP, LR, 16), LR, 16);
	}
	if (state.sp)
		emit_and_grow(ADD(SP, SP, state.sp), -state.sp);
	if (rand() % 2)
		move_return(LR);
	emit(ONE_OF(((uint32_t[]){ B(FAR), BR(16), RET(__builtin_ctz(state.holders)) })));
	if (rand() % 2) {
		emit(BRK);
		out->nr_truths--;
	}
	state = before;
}

static void block(unsigned int nesting);

static void with_locals(unsigned int nesting)
{
	const int size = 16 + 16 * (rand() % 15);
	const uint32_t ways[][2] = {
		{ SUB(SP, SP, size), ADD(SP, SP, size) },
		{ PUSH_PAIR(19, 20, size), POP_PAIR(19, 20, size) },
		{ PUSH_PAIR(LR, FP, size), POP_PAIR(0, 31, size) },
	}, *way = ONE_OF(ways);

	emit_and_grow(way[0], size);
	emit(STUR(0, SP, rand() % (size - 7)));
	emit_and_grow(PUSH_ONE(21), 16);
	block(nesting);
	emit_and_grow(POP_ONE(21), -16);
	emit_and_grow(way[1], -size);
}

/*
 * Emit a block with a frame record.  The record is either at the bottom of the frame, where GCC
 * puts it, or at a random place in the frame.
 */
static void with_record(unsigned int nesting)
{
	const int size = 16 + 16 * (rand() % 20);
	const int at = rand() % 2 ? 0 : 8 * (rand() % (size / 8 - 1));
	const unsigned int holder = __builtin_ctz(state.holders);
	const bool signs = holder == LR && rand() % 2;

	if (signs)
		emit(PACIASP);
	emit_and_grow(at ? SUB(SP, SP, size) : PUSH_PAIR(FP, holder, size), size);
	if (at)
		emit(STP(FP, holder, SP, at));
	emit(ADD(FP, SP, at));
	state = (struct truth){ 0, state.sp, state.sp - at, state.sp - at };
	block(nesting);
	take_record(at ? LDP(FP, holder, SP, at) : POP_PAIR(FP, holder, size), holder,
		    at ? 0 : size);
	if (at)
		emit_and_grow(ADD(SP, SP, size), -size);
	if (signs)
		emit(AUTIASP);
}

/*
 * Emit a block that keeps the return address in another register.  A row can name only x9, x10 or
 * x30, so a function that uses x22 is unsupported.
 */
static void with_other_holder(unsigned int nesting)
{
	const unsigned int before = __builtin_ctz(state.holders);

	if (allow_unsupported && rand() % 2) {
		out->supported = false;
		move_return(22);
		emit(NOP);
	} else {
		move_return(ONE_OF(((unsigned int[]){ 9, 10, LR })));
		block(nesting);
	}
	move_return(before);
}

/* Emit a block in which sp has no fixed depth, so only x29 can locate the frame. */
static void with_variable_sp(unsigned int nesting)
{
	const int before = state.sp;

	if (rand() % 2) {
		emit(SUB_X0_FROM_SP);
	} else {
		emit(any_branch(2));
		emit(PUSH_ONE(0));
	}
	state.sp = VARIES;
	block(nesting);
	emit(SUB(SP, FP, before - state.bp));
	state.sp = before;
}

/* Overwrite the frame record or x29, and then restore it. */
static void with_broken_chain(void)
{
	const struct truth before = state;

	out->supported = false;
	if (state.saved && rand() % 2) {
		emit(LDP(22, 23, FP, 0));
		emit(rand() % 2 ? STURB(0, FP, rand() % 16) : STUR_Q(0, FP, rand() % 16));
		state.saved = 0;
		emit(STP(22, 23, FP, 0));
	} else {
		emit(MOV(22, FP));
		emit(ONE_OF(((uint32_t[]){ MOVZ(FP, 7), LDUR(FP, 0, 0), ADD(FP, FP, 16) })));
		state.bp = 0;
		state.bp_is_callers = false;
		emit(MOV(FP, 22));
	}
	state = before;
}

static void with_branch(unsigned int nesting)
{
	unsigned int start = out->size, jump;

	if (!(rand() % 3)) {
		block(nesting);
		emit(any_branch(-(int)(out->size - start) / 4));
		return;
	}
	emit(NOP);
	block(nesting);
	if (rand() % 2) {
		leave_function();
		land(start, true);
		return;
	}
	jump = emit(NOP);
	land(start, true);
	block(nesting);
	land(jump, false);
}

static void block(unsigned int nesting)
{
	unsigned int parts = 1 + rand() % 3;

	while (parts--) {
		unsigned int choice = nesting < MAX_NESTING && out->size < FULL ? rand() % 9 : 0;

		if (choice == 1)
			with_locals(nesting + 1);
		else if (choice == 2 || choice == 3)
			with_branch(nesting + 1);
		else if ((choice == 4 || choice == 5) && !state.saved)
			with_record(nesting + 1);
		else if (choice == 6 && !state.saved)
			with_other_holder(nesting + 1);
		else if (choice == 6 && state.sp != VARIES)
			with_variable_sp(nesting + 1);
		else if (choice == 7 && allow_unsupported)
			with_broken_chain();
		else
			plain_instruction();
	}
}

void generate(struct function *function, unsigned int seed)
{
	srand(seed);
	out = function;
	out->size = 0;
	out->nr_truths = 0;
	out->supported = true;
	state = (struct truth){ .bp_is_callers = true, .holders = 1U << LR };
	allow_unsupported = !(rand() % 4);
	block(0);
	block(0);
	leave_function();
}

bool is_true(const struct jitframe_row *row, const struct truth *truth)
{
	const unsigned int flags = row->flags & JITFRAME_ROW_RA_REGISTERS;
	const unsigned int holder = flags == JITFRAME_ROW_RA_X9 ? 9 :
				    flags == JITFRAME_ROW_RA_X10 ? 10 : LR;

	if (row->base == JITFRAME_SP)
		return truth->bp_is_callers && row->cfa == truth->sp && !row->bp &&
		       __builtin_popcount(flags) == 1 && truth->holders & 1U << holder;
	return row->base == JITFRAME_BP && truth->saved && truth->bp == truth->saved &&
	       row->cfa == truth->bp && row->bp == -truth->saved && !flags;
}
