// SPDX-License-Identifier: GPL-2.0
/*
 * Generate random x86-64 functions for layout_test.c.  They are built from nested blocks, each of
 * which leaves the stack as it found it.  So the generator knows the stack's depth at every
 * instruction without decoding any code.
 */
#include <stdlib.h>
#include <string.h>

#include "generate.h"

#define MAX_NESTING	5
#define FULL		(MAX_CODE / 2)	/* start no more blocks beyond this */

static struct function *out;
static struct truth state;
static unsigned int random_state;
static bool allow_unsupported;	/* may emit code for which rows can be unknown */

static unsigned int pick(unsigned int choices)
{
	return rand_r(&random_state) % choices;
}

/*
 * Emit one instruction: the @size bytes at @bytes, then @operand in @width bytes.  Record the
 * current state as the truth before it.  Returns the offset of the instruction's end.
 */
static unsigned int emit(const char *bytes, size_t size, int operand, size_t width)
{
	state.offset = out->size;
	out->truths[out->nr_truths++] = state;
	memcpy(out->code + out->size, bytes, size);
	memcpy(out->code + out->size + size, &operand, width);
	out->size += size + width;
	return out->size;
}

#define EMIT(bytes)			emit(bytes, sizeof(bytes) - 1, 0, 0)
#define EMIT8(bytes, operand)		emit(bytes, sizeof(bytes) - 1, operand, 1)
#define EMIT32(bytes, operand)		emit(bytes, sizeof(bytes) - 1, operand, 4)

/* Make the branch that ends at offset @end jump to the next instruction to be emitted. */
static void land(unsigned int end)
{
	memcpy(out->code + end - 4, &(int){ out->size - end }, 4);
}

static void grow(int bytes)
{
	if (state.sp)
		state.sp += bytes;
}

/* Add @bytes to rsp, with a randomly chosen form of add, sub or lea. */
static void adjust_sp(int bytes)
{
	bool small = abs(bytes) < 128 && pick(4);

	switch (pick(3) + 3 * small) {
	case 0:
		EMIT32("\x48\x81\xc4", bytes);
		break;
	case 1:
		EMIT32("\x48\x81\xec", -bytes);
		break;
	case 2:
		EMIT32("\x48\x8d\xa4\x24", bytes);
		break;
	case 3:
		EMIT8("\x48\x83\xc4", bytes);
		break;
	case 4:
		EMIT8("\x48\x83\xec", -bytes);
		break;
	default:
		EMIT8("\x48\x8d\x64\x24", bytes);
	}
	grow(-bytes);
}

/*
 * Emit an instruction that changes neither rsp nor rbp.  To catch mistakes in the decoder, some of
 * the choices read those registers, or have encodings that resemble a write to them.
 */
static void plain_instruction(void)
{
	static const char *const choices[] = {
		"\x90", "\x48\x01\xd8", "\x48\x89\xe7", "\x48\x89\xee", "\x49\x89\xc4",
		"\x49\x89\xc5", "\x49\x83\xec\x08", "\x48\x39\xe5", "\x48\x85\xed",
		"\x48\x8b\x44\x24\x08", "\x48\x8d\x7c\x24\x08", "\x48\x83\xe0\x55",
		"\x48\x83\xfc\x10", "\x48\x0f\xaf\xc5", "\x48\xc1\xe0\x04", "\x48\xf7\xe5",
		"\x0f\xae\xe8", "\xf3\x0f\x1e\xfa", "\x41\xbc\x55\x5d\xc3\xc9",
		"\x41\x89\x04\x24", "\xf0\x48\x0f\xb1\x2f", "\xc4\xe2\xd1\xf7\xc3",
		"\x0f\x94\xc1", "\xff\xd0", "\x41\xff\xd4", "\xe8\x11\x11\x11\x11",
	};
	const char *bytes = choices[pick(sizeof(choices) / sizeof(*choices))];

	emit(bytes, strlen(bytes), 0, 0);
}

/* Emit an epilogue that undoes the whole frame, and then a return or a tail call. */
static void leave_function(void)
{
	struct truth before = state;

	if (state.bp == 16 && state.saved == 16 && (!state.sp || pick(2))) {
		EMIT("\xc9");
	} else {
		if (!state.sp) {
			EMIT32("\x48\x8d\xa5", 0);
			state.sp = state.bp;
		}
		if (!state.bp_is_callers) {
			EMIT32("\x48\x8b\xac\x24", state.sp - state.saved);
			state.bp_is_callers = true;
			state.bp = 0;
		}
		if (state.sp != 8)
			adjust_sp(state.sp - 8);
	}
	state = (struct truth){ .sp = 8, .bp_is_callers = true };
	switch (pick(4)) {
	case 0:
		EMIT32("\xe9", 0x11111111);
		break;
	case 1:
		EMIT("\xff\xe0");
		break;
	default:
		EMIT("\xc3");
	}
	if (pick(2))
		out->code[out->size++] = 0xcc;
	state = before;
}

static void block(unsigned int nesting);

static void with_push(unsigned int nesting)
{
	static const char *const pairs[][2] = {
		{ "\x53", "\x5b" }, { "\x41\x54", "\x41\x5c" }, { "\x41\x55", "\x41\x5d" },
		{ "\x9c", "\x9d" }, { "\x6a\x01", "\x58" }, { "\xff\x37", "\x8f\xc1" },
		{ "\x54", "\x5a" },
	};
	const char *const *pair = pairs[pick(sizeof(pairs) / sizeof(*pairs))];

	emit(pair[0], strlen(pair[0]), 0, 0);
	grow(8);
	block(nesting);
	emit(pair[1], strlen(pair[1]), 0, 0);
	grow(-8);
}

static void with_locals(unsigned int nesting)
{
	int bytes = 8 + 8 * pick(40);

	adjust_sp(-bytes);
	EMIT32("\x48\x89\x84\x24", pick(bytes - 7));
	block(nesting);
	adjust_sp(bytes);
}

/* Emit a block that saves rbp, and uses it either as a frame pointer or as an ordinary register. */
static void with_bp(unsigned int nesting)
{
	struct truth before = state;

	EMIT("\x55");
	grow(8);
	state.saved = state.sp;
	if (pick(2)) {
		EMIT("\x48\x89\xe5");
		state.bp = state.sp;
	} else if (pick(2)) {
		EMIT("\x31\xed");
	} else {
		EMIT32("\xbd", 7);
	}
	state.bp_is_callers = false;
	block(nesting);
	if (state.bp && pick(2))
		EMIT("\xc9");
	else
		EMIT("\x5d");
	state = before;
}

/* Emit a block in which rsp has no fixed depth, so only a frame pointer can locate the frame. */
static void with_variable_sp(unsigned int nesting)
{
	struct truth before = state;
	unsigned int branch;

	switch (pick(3)) {
	case 0:
		EMIT("\x48\x29\xc4");
		break;
	case 1:
		EMIT("\x48\x83\xe4\xc0");
		break;
	default:
		branch = EMIT32("\x0f\x84", 0);
		EMIT("\x50");
		land(branch);
	}
	state.sp = 0;
	if (state.bp) {
		block(nesting);
		EMIT32("\x48\x8d\xa5", state.bp - before.sp);
	} else {
		/* Restore rsp from rbx, as if rbx held its old value. */
		out->supported = false;
		plain_instruction();
		EMIT("\x48\x89\xdc");
	}
	state = before;
}

/* Overwrite the saved rbp on the stack, and later restore it from a copy in rbx. */
static void with_overwritten_save(void)
{
	int offset = state.sp - state.saved, saved = state.saved;

	out->supported = false;
	EMIT32("\x48\x8b\x9c\x24", offset);
	if (pick(2))
		EMIT32("\x88\x84\x24", offset + pick(8));
	else
		EMIT32("\x48\x87\x84\x24", offset);
	state.saved = 0;
	plain_instruction();
	EMIT32("\x48\x89\x9c\x24", offset);
	state.saved = saved;
}

static void with_branch(unsigned int nesting)
{
	unsigned int start = out->size, branch, jump;

	if (!pick(3)) {
		plain_instruction();
		block(nesting);
		if (out->size - start < 120)
			EMIT8("\x75", start - out->size - 2);
		else
			EMIT32("\x0f\x85", start - out->size - 6);
		return;
	}

	branch = EMIT32("\x0f\x8c", 0);
	block(nesting);
	if (pick(2)) {
		leave_function();
	} else if (pick(2)) {
		jump = EMIT32("\xe9", 0);
		land(branch);
		block(nesting);
		branch = jump;
	}
	land(branch);
}

static void block(unsigned int nesting)
{
	unsigned int parts = 1 + pick(3);

	while (parts--) {
		unsigned int choice = nesting < MAX_NESTING && out->size < FULL ? pick(9) : 0;

		if (choice == 1)
			with_push(nesting + 1);
		else if (choice == 2)
			with_locals(nesting + 1);
		else if (choice == 3 || choice == 4)
			with_branch(nesting + 1);
		else if (choice == 5 && state.bp_is_callers && state.sp)
			with_bp(nesting + 1);
		else if (choice == 6 && state.sp && (state.bp || allow_unsupported))
			with_variable_sp(nesting + 1);
		else if (choice == 7 && allow_unsupported && state.sp && state.saved)
			with_overwritten_save();
		else
			plain_instruction();
	}
}

void generate(struct function *function, unsigned int seed)
{
	out = function;
	out->size = 0;
	out->nr_truths = 0;
	out->supported = true;
	random_state = seed;
	state = (struct truth){ .sp = 8, .bp_is_callers = true };
	allow_unsupported = !pick(4);
	block(0);
	block(0);
	leave_function();
}

bool is_true(const struct jitframe_row *row, const struct truth *truth)
{
	int depth = row->base == JITFRAME_SP ? truth->sp : truth->bp;

	return (row->base == JITFRAME_SP || row->base == JITFRAME_BP) && depth &&
	       row->cfa == depth && (row->bp ? row->bp == -truth->saved : truth->bp_is_callers);
}
