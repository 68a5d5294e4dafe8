// SPDX-License-Identifier: GPL-2.0
/* arm64's examples for jf_read_ahead(), and its comparison with DWARF.  See compiled.h. */
#include <stdint.h>
#include <string.h>

#include "a64.h"
#include "compiled.h"

#define WORDS(...)	((const uint32_t[]){ __VA_ARGS__ })
#define CODE(...)	{ WORDS(__VA_ARGS__), sizeof(WORDS(__VA_ARGS__)) }
#define RUN(...)	__VA_ARGS__
#define FRAME		RUN(PUSH_PAIR(FP, LR, 32), ADD(FP, SP, 0))
#define LEAVE		RUN(POP_PAIR(FP, LR, 32), AUTIASP, RET(LR))
#define FUNCTION	CODE(NOP, PACIASP, FRAME, MOVZ(LR, 0), BL(FAR), NOP, LEAVE)
#define PLT		RUN(0x90000010, ADD(16, 16, 8), BR(16))
#define THUNK		RUN(0x90000010, 0xf9400210, RET(16))
#define KPROBE		0xd4200080
#define POP_SHADOW	0xf85f8e5e
#define SHADOWED	CODE(NOP, POP_PAIR(FP, LR, 32), POP_SHADOW, RET(LR))

const int dwarf_fp = FP;

const struct reading readings[] = {
	{ "a site that calls", TRACED, CODE(BL(FAR), BRK), 0, JF_IN_LINK },
	{ "a prologue", TRACED, FUNCTION, 4, JF_IN_LINK },
	{ "a stored record", TRACED, FUNCTION, 12, JF_ON_STACK, 8 },
	{ "a body", TRACED, FUNCTION, 16, JF_WHOLE },
	{ "after the last call", TRACED, FUNCTION, 24, JF_WHOLE },
	{ "an epilogue", TRACED, FUNCTION, 32, JF_IN_LINK },
	{ "a record in mid-frame", TRACED, CODE(NOP, STP(19, 20, SP, 32), ADD(FP, SP, 16)), 4,
	  JF_ON_STACK, 24 },
	{ "x30 in use before x29 is set", TRACED, CODE(NOP, MOVZ(LR, 0), ADD(FP, SP, 0)), 4,
	  JF_ON_STACK, 8 },
	{ "a record that is stored in halves", TRACED, CODE(NOP, STUR(LR, SP, 8), ADD(FP, SP, 0)),
	  4, JF_UNSETTLED },
	{ "a record that isn't there yet", TRACED, CODE(NOP, SUB(SP, SP, 16), ADD(FP, SP, 0)), 4,
	  JF_UNSETTLED },
	{ "a call of the next instruction", TRACED, CODE(NOP, BL(1), RET(1)), 4, JF_UNSETTLED },
	{ "a way round a loop", TRACED, CODE(NOP, CBZ(2), B(-1), RET(LR)), 8, JF_IN_LINK },
	{ "a way round a jump table", TRACED, CODE(NOP, CBZ(2), BR(0), RET(LR)), 4, JF_IN_LINK },
	{ "a jump table", TRACED, CODE(NOP, NOP, BR(0), RET(LR)), 4, JF_UNSETTLED },
	{ "a loop with no end", TRACED, CODE(NOP, NOP, B(-1)), 4, JF_UNSETTLED },
	{ "the function's end", TRACED, CODE(NOP, NOP), 4, JF_UNSETTLED, .next = CODE(RET(LR)) },
	{ "a jump to the next", BY_HAND, CODE(NOP, B(1)), 0, JF_IN_LINK, .next = CODE(RET(LR)) },
	{ "a jump to nowhere", BY_HAND, CODE(B(FAR)), 0, JF_UNSETTLED },
	{ "a leaf", BY_HAND, CODE(CBZ(3), TBZ(-1), RET(LR), RET(LR)), 0, JF_IN_LINK },
	{ "a trap beside a leaf", BY_HAND, CODE(CBZ(2), BRK, RET(LR)), 0, JF_IN_LINK },
	{ "paths that disagree", BY_HAND, CODE(CBZ(2), RET(LR), LEAVE), 0, JF_UNSETTLED },
	{ "a path that can't be read", BY_HAND, CODE(CBZ(2), RET(LR), BR(0)), 0, JF_UNSETTLED },
	{ "a link that is kept elsewhere", BY_HAND, CODE(MOV(LR, 19), RET(LR)), 0, JF_UNSETTLED },
	{ "a return by another register", BY_HAND, CODE(RET(9)), 0, JF_UNSETTLED },
	{ "a load through x30", BY_HAND, CODE(0xf84087c0, RET(LR)), 0, JF_UNSETTLED },
	{ "a record of the link", BY_HAND, CODE(FRAME, BRK), 4, JF_ON_STACK, 8 },
	{ "a record of something else", BY_HAND, CODE(MOV(LR, 9), FRAME, BRK), 8, JF_UNSETTLED },
	{ "a record above a shadow stack", TRACED, SHADOWED, 4, JF_WHOLE },
	{ "a pop of the shadow stack", TRACED, SHADOWED, 8, JF_IN_SHADOW },
	{ "a popped shadow stack", TRACED, SHADOWED, 12, JF_IN_LINK },
	{ "a popped link that is overwritten", BY_HAND, CODE(POP_SHADOW, MOVZ(LR, 0), RET(LR)), 0,
	  JF_UNSETTLED },
	{ "a thunk", BY_HAND, CODE(THUNK), 8, JF_IN_LINK },
	{ "another jump through x16", BY_HAND, CODE(NOP, NOP, BR(16)), 8, JF_UNSETTLED },
	{ "a PLT's first word", GAP, CODE(0, PLT, PLT), 16, JF_IN_LINK },
	{ "a PLT's last", GAP, CODE(0, PLT), 12, JF_IN_LINK },
	{ "entry code", GAP, CODE(NOP, RET(LR)), 0, JF_OUTSIDE },
	{ "a kprobe on a nop", TRACED, CODE(NOP, KPROBE, RET(LR)), 4, JF_IN_LINK,
	  .probed = 4, .displaced = CODE(NOP) },
	{ "a kprobe on a call", TRACED, CODE(NOP, KPROBE, RET(LR)), 4, JF_WHOLE,
	  .probed = 4, .displaced = CODE(BL(FAR)) },
	{ "a kprobe that has gone", BY_HAND, CODE(CBZ(2), RET(LR), KPROBE), 0, JF_UNSETTLED },
	{}
};

static uint32_t word_at(const u8 *at)
{
	uint32_t word;

	memcpy(&word, at, sizeof(word));
	return word;
}

static bool is_branch(uint32_t word)
{
	return (word & 0x1c000000) == 0x14000000 && word >> 24 != 0xd5;
}

/*
 * Does an instruction that equals @word under @mask come before @pc, with no branch in between?
 * The search goes back no further than @start.
 */
static bool comes_after(const u8 *start, const u8 *pc, uint32_t mask, uint32_t word)
{
	while ((pc -= 4) >= start && !is_branch(word_at(pc)))
		if ((word_at(pc) & mask) == word)
			return true;
	return false;
}

/*
 * DWARF says whether the frame record is stored, but not whether x29 points to it.  After an stp or
 * ldp of the record, the return address is both in x30 and on the stack, and gcc's DWARF may go on
 * naming the earlier place.  That counts as DWARF_IS_LATE, not as a disagreement.
 */
enum verdict judge(struct jf_answer answer, const struct call_frame *frame, const u8 *start,
		   const u8 *pc)
{
	if (answer.finding == JF_IN_LINK && frame->is_saved)
		return comes_after(start, pc, 0xffc07fff, LDP(FP, LR, SP, 0)) ? DWARF_IS_LATE :
										DISAGREES;
	if (answer.finding == JF_ON_STACK && !frame->is_saved)
		return comes_after(start, pc, ~0U, STP(FP, LR, SP, answer.offset - 8)) ?
		       DWARF_IS_LATE : DISAGREES;
	if (answer.finding == JF_ON_STACK &&
	    (frame->cfa_register != SP || frame->cfa_offset + frame->saved_at != answer.offset))
		return DISAGREES;
	return frame->is_saved == (answer.finding != JF_IN_LINK) ? AGREES : DISAGREES;
}

const u8 *tracing_site_of(const u8 *start, const u8 *end, const u8 *fentry)
{
	const u8 *at = start + (end - start >= 4 && word_at(start) == 0xd503245f ? 4 : 0);

	return end - at > 8 && word_at(at) == NOP && word_at(at + 4) == NOP ? at + 4 : NULL;
}

size_t instruction_size(const u8 *at, size_t room)
{
	return 4;
}
