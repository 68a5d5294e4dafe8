// SPDX-License-Identifier: GPL-2.0
/* arm64 machine code for the analyser's tests. code.h describes the interface. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "a64.h"
#include "code.h"

#define WORDS(...)		((const uint32_t[]){ __VA_ARGS__ })
#define CODE(kind, ...)		{ WORDS(__VA_ARGS__), sizeof(WORDS(__VA_ARGS__)), kind }

#define X9			JITFRAME_ROW_RA_X9
#define X10			JITFRAME_ROW_RA_X10
#define X30			JITFRAME_ROW_RA_X30
#define FRAMELESS(size, ra)	{ .base = JITFRAME_SP, .cfa = size, .flags = ra }
#define CHAINED(size, save, ra)	{ .base = JITFRAME_BP, .cfa = size, .bp = save, .flags = ra }

/* Sequences of instructions that several examples use. */
#define RUN(...)		__VA_ARGS__
#define FRAME			RUN(PUSH_PAIR(FP, LR, 16), ADD(FP, SP, 0))
#define LEAVE			RUN(POP_PAIR(FP, LR, 16), RET(LR))
#define PLT			RUN(0x5800004a, BR(10))
#define TWO_FRAMES		RUN(PUSH_PAIR(FP, 9, 16), ADD(FP, SP, 0), FRAME)
#define TWO_POPS		RUN(POP_PAIR(FP, LR, 16), POP_PAIR(FP, 9, 16))
#define FENTRY \
	TRAMPOLINE(TWO_FRAMES, TWO_POPS, MOV(10, LR), MOV(LR, 9), RET(10))
#define FEXIT \
	TRAMPOLINE(TWO_FRAMES, 0x1000005e, RET(10), NOP, TWO_POPS, MOV(LR, 9), RET(9))

const struct example examples[] = {
	{ "paths that disagree", PLAIN(CBZ(2), PUSH_ONE(0), NOP, BRK), 8, UNKNOWN(CONFLICT) },
	{ "a loop that pushes", PLAIN(NOP, PUSH_ONE(0), CBZ(-1), BRK), 4, UNKNOWN(CONFLICT) },
	{ "the code before a loop that pushes", PLAIN(NOP, PUSH_ONE(0), CBZ(-1), BRK), 0,
	  FRAMELESS(0, X30) },
	{ "a variable sp", PLAIN(SUB_X0_FROM_SP, BRK), 4, UNKNOWN(SP_LOST) },
	{ "an aligned sp", PLAIN(0x927cec1f, BRK), 4, UNKNOWN(SP_LOST) },
	{ "a 32-bit write to sp", PLAIN(0x510043ff, BRK), 4, UNKNOWN(SP_LOST) },
	{ "a call with no record", PLAIN(BL(FAR), BRK), 4, UNKNOWN(RA_LOST) },
	{ "a call, with a copy in x9", PLAIN(MOV(9, LR), BLR(0), BRK), 8, UNKNOWN(RA_LOST) },
	{ "a copy in x10", PLAIN(MOV(10, LR), MOVZ(LR, 0), RET(10)), 8, FRAMELESS(0, X10) },
	{ "a copy in x19", PLAIN(MOV(19, LR), MOVZ(LR, 0), RET(19)), 8, UNKNOWN(RA_LOST) },
	{ "a signed x30", PLAIN(PACIASP, AUTIASP, RET(LR)), 4, FRAMELESS(0, X30) },
	{ "a system register in x29", PLAIN(0xd53b423d, BRK), 4, UNKNOWN(BP_LOST) },
	{ "a record below sp", PLAIN(STP(FP, LR, SP, -16), SUB(FP, SP, 16), BRK), 8,
	  UNKNOWN(BP_LOST) },
	{ "a record the wrong way", PLAIN(PUSH_PAIR(LR, FP, 16), ADD(FP, SP, 0), BRK), 8,
	  UNKNOWN(BP_LOST) },
	{ "x29 beside its record", PLAIN(PUSH_PAIR(FP, LR, 32), ADD(FP, SP, 16), BRK), 8,
	  UNKNOWN(BP_LOST) },
	{ "a record that was popped", PLAIN(FRAME, ADD(SP, SP, 16), BRK), 12, UNKNOWN(BP_LOST) },
	{ "a wide store on the record", PLAIN(FRAME, STUR_Q(0, FP, -8), BRK), 12,
	  UNKNOWN(BP_LOST) },
	{ "a swap with the record", PLAIN(FRAME, 0xf82083a0, BRK), 12, UNKNOWN(BP_LOST) },
	{ "a store beside the record", PLAIN(FRAME, STURB(0, FP, -1), LEAVE), 12,
	  CHAINED(16, -16, 0) },
	{ "a huge frame", PLAIN(0xd14043ff, BRK), 4, UNKNOWN(BAD_DEPTH) },
	{ "a pop of the caller's", PLAIN(POP_ONE(0), BRK), 4, UNKNOWN(BAD_DEPTH) },
	{ "a return with a frame", PLAIN(PUSH_ONE(0), RET(LR)), 0, UNKNOWN(BAD_EXIT) },
	{ "a jump table", PLAIN(FRAME, BR(0)), 0, UNKNOWN(BAD_EXIT) },
	{ "another stack", PLAIN(0xd50040bf, RET(LR)), 0, UNKNOWN(BAD_INSN) },
	{ "eret", PLAIN(0xd69f03e0), 0, UNKNOWN(BAD_INSN) },
	{ "SVE's addvl", PLAIN(0x043f57ff, RET(LR)), 0, UNKNOWN(BAD_INSN) },
	{ "a cut instruction", { WORDS(NOP, RET(LR)), 6 }, 0, UNKNOWN(BAD_INSN) },
	{ "a local function", PLAIN(FRAME, BL(3), LEAVE, RET(LR)), 20, FRAMELESS(0, X30) },
	{ "unreached code", PLAIN(RET(LR), FRAME, LEAVE), 4, UNKNOWN(UNREACHED) },
	{ "padding", PLAIN(RET(LR), BRK, NOP), 4, UNKNOWN(NOT_CODE) },
	{ "data", CODE(JITFRAME_CODE_THEN_DATA, RET(LR), 0x12345678), 4, UNKNOWN(NOT_CODE) },
	{ "a traced program", PROG(MOV(9, LR), BL(FAR), FRAME, LEAVE), 8, FRAMELESS(0, X30) },
	{ "a replaced program", PROG(ADD(9, LR, 0), B(FAR), FRAME, LEAVE), 8, FRAMELESS(0, X30) },
	{ "a program's PLT", PROG(MOV(9, LR), NOP, FRAME, LEAVE, PLT), 28, FRAMELESS(0, X30 | X9) },
	{ "an early pop", PROG(MOV(9, LR), NOP, FRAME, ADD(SP, FP, 16), LEAVE, PLT),
	  20, UNKNOWN(BP_LOST) },
	{ "a goto's target", PROG(FRAME, BR(10), BRK, NOP, LEAVE), 16, CHAINED(16, -16, 0) },
	{ "an exception callback", PROG(MOV(FP, 2), NOP, LEAVE), 4, CHAINED(16, -16, 0) },
	{ "a trampoline's entry", FENTRY, 4, FRAMELESS(16, X30 | X9) },
	{ "a trampoline's first record", FENTRY, 12, CHAINED(16, -16, X30) },
	{ "a trampoline's second record", FENTRY, 16, CHAINED(32, -16, 0) },
	{ "a trampoline's return to the function", FENTRY, 32, FRAMELESS(0, X10 | X30) },
	{ "a trampoline's call of the function", FEXIT, 24, CHAINED(32, -16, 0) },
	{ "a trampoline's return past the function", FEXIT, 40, FRAMELESS(0, X30) },
	{ "a retired trampoline", TRAMPOLINE(FRAME, B(2), NOP, LEAVE), 12, CHAINED(16, -16, 0) },
	{}
};

static uint32_t *append(uint32_t *end, const uint32_t *words, size_t size)
{
	return (uint32_t *)memcpy(end, words, size) + size / sizeof(*words);
}

#define APPEND(end, ...)	append(end, WORDS(__VA_ARGS__), sizeof(WORDS(__VA_ARGS__)))

size_t random_program(char *code)
{
	uint32_t words[MAX_PROGRAM / sizeof(uint32_t)], *end = words;
	int left = 1 + rand() % 12;

	if (rand() % 2)
		*end++ = BTI_JC;
	*end++ = rand() % 2 ? MOV(9, LR) : ADD(9, LR, 0);
	*end++ = rand() % 2 ? NOP : BL(FAR);
	if (rand() % 2)
		*end++ = PACIASP;
	end = APPEND(end, FRAME);
	while (left--) {
		const int distance = rand() % 8 - 4;

		*end++ = ONE_OF(WORDS(PUSH_PAIR(19, 20, 16), POP_PAIR(19, 20, 16), MOV(19, 0),
				      SUB(SP, SP, 16), STUR(0, 25, -8), LDUR(0, SP, 8), MOVZ(9, 1),
				      BL(FAR), BLR(10), BR(10), CBZ(distance), B(distance)));
	}
	end = APPEND(end, POP_PAIR(FP, LR, 16), MOV(0, 7), AUTIASP, RET(LR));
	if (rand() % 2)
		*end++ = NOP;
	end = APPEND(end, PLT);
	memcpy(code, words, (end - words) * sizeof(*words));
	return (end - words) * sizeof(*words);
}

size_t backward_branches(char *code, size_t count)
{
	uint32_t *end = APPEND((uint32_t *)code, NOP, CBZ(0));

	while (--count)
		*end++ = CBZ(-1);
	return (char *)APPEND(end, PUSH_ONE(0), B(-2)) - code;
}

void check_known_row(const struct jitframe_row *row)
{
	const int in_registers = __builtin_popcount(row->flags & JITFRAME_ROW_RA_REGISTERS);

	if (row->base == JITFRAME_SP) {
		assert(row->cfa >= 0 && !row->bp && in_registers >= 1 && in_registers <= 2);
		return;
	}
	assert(row->base == JITFRAME_BP && row->bp);
	assert(row->cfa == -row->bp || row->cfa == 16 - row->bp);
	assert(in_registers <= (row->cfa == -row->bp));
}

/* arm64's decoder has no cache, so there is nothing to check. */
void check_decoder(const void *text, size_t size)
{
}
