// SPDX-License-Identifier: GPL-2.0
/* x86-64's examples for jf_read_ahead(), and its comparison with DWARF.  See compiled.h. */
#include <string.h>

#include "insn.h"
#include "compiled.h"

#define CODE(bytes)	{ bytes, sizeof(bytes) - 1 }
#define CALL		"\xe8\x00\x10\x00\x00"
#define FRAME		"\x55\x48\x89\xe5"
#define FUNCTION	CODE(CALL FRAME "\x53" CALL "\x5b\x5d\x31\xc0\xc3")
#define RSP		7
#define RBP		6

const int dwarf_fp = RBP;

const struct reading readings[] = {
	{ "a site that calls", TRACED, FUNCTION, 0, JF_ON_STACK },
	{ "a prologue", TRACED, FUNCTION, 5, JF_ON_STACK },
	{ "a pushed rbp", TRACED, FUNCTION, 6, JF_ON_STACK, 8 },
	{ "a body", TRACED, FUNCTION, 9, JF_WHOLE },
	{ "after the last call", TRACED, FUNCTION, 15, JF_WHOLE },
	{ "an epilogue", TRACED, FUNCTION, 17, JF_ON_STACK },
	{ "a leaf's own stack", TRACED, CODE(CALL "\x48\x83\xc4\x18\x5b\xc3"), 5, JF_ON_STACK, 32 },
	{ "an aligned rsp", TRACED, CODE(CALL "\x48\x83\xe4\xf0" FRAME), 5, JF_UNSETTLED },
	{ "a return address that is copied", TRACED, CODE(CALL "\x41\xff\x72\xf8" FRAME), 5,
	  JF_UNSETTLED },
	{ "a way round a loop", TRACED, CODE(CALL "\x74\x02\xeb\xfc\xc3"), 7, JF_ON_STACK },
	{ "a way round a jump table", TRACED, CODE(CALL "\x74\x02\xff\xe0\xc3"), 5, JF_ON_STACK },
	{ "a jump table", TRACED, CODE(CALL "\xff\xe0\xc3"), 5, JF_UNSETTLED },
	{ "a loop with no end", TRACED, CODE(CALL "\x90\xeb\xfd"), 5, JF_UNSETTLED },
	{ "the function's end", TRACED, CODE(CALL "\x90"), 5, JF_UNSETTLED, .next = CODE("\xc3") },
	{ "an instruction across the end", TRACED, CODE(CALL "\xb0"), 5, JF_UNSETTLED,
	  .next = CODE("\x00\xc3") },
	{ "a jump to the next", BY_HAND, CODE("\xeb\x00"), 0, JF_ON_STACK, .next = CODE("\xc3") },
	{ "a jump to nowhere", BY_HAND, CODE("\xe9\x00\x10\x00\x00"), 0, JF_UNSETTLED },
	{ "a cold part that begins with a call", BY_HAND, CODE(CALL "\xc3"), 0, JF_WHOLE },
	{ "a trap beside a leaf", BY_HAND, CODE("\x74\x02\x0f\x0b\xc3"), 0, JF_ON_STACK },
	{ "paths that disagree", BY_HAND, CODE("\x74\x01\xc3\x58\xc3"), 0, JF_UNSETTLED },
	{ "a path that can't be read", BY_HAND, CODE("\x74\x01\xc3\xff\xe0"), 0, JF_UNSETTLED },
	{ "a jump by push and ret", BY_HAND, CODE("\x50\xc3"), 0, JF_UNSETTLED },
	{ "a jump by a store", BY_HAND, CODE("\x48\x89\x3c\x24\xc3"), 0, JF_UNSETTLED },
	{ "rbp in other use", BY_HAND, CODE("\x31\xed\xc3"), 0, JF_UNSETTLED },
	{ "ch, which has rbp's number", BY_HAND, CODE("\x80\xcd\x40\xb5\x01\xc3"), 0,
	  JF_ON_STACK },
	{ "rbp's low byte", BY_HAND, CODE("\x40\x80\xcd\x40\xc3"), 0, JF_UNSETTLED },
	{ "a record of the return address", BY_HAND, CODE(FRAME), 1, JF_ON_STACK, 8 },
	{ "a record of rbx", BY_HAND, CODE("\x53" FRAME), 1, JF_UNSETTLED },
	{ "entry code", GAP, CODE("\x90\xc3"), 0, JF_OUTSIDE },
	{ "a breakpoint on a pop", TRACED, CODE(CALL "\xcc\xc3"), 5, JF_ON_STACK, 8,
	  .probed = 5, .displaced = CODE("\x5b") },
	{ "a jump over three instructions", TRACED, CODE(CALL "\xe9\xc3\xc3\xc3\xc3\xc3"), 5,
	  JF_ON_STACK, 24, .probed = 5, .displaced = CODE("\x5b\x41\x5c\x41\x5d") },
	{ "the last displaced pop", TRACED, CODE(CALL "\xe9\xc3\xc3\xc3\xc3\xc3"), 8,
	  JF_ON_STACK, 8, .probed = 5, .displaced = CODE("\x5b\x41\x5c\x41\x5d") },
	{ "a call of the next instruction", TRACED, CODE(CALL "\xe8\0\0\0\0\x58\xc3"), 5,
	  JF_UNSETTLED },
	{ "a breakpoint of a patch", BY_HAND, CODE("\x74\x01\xc3\xcc"), 0, JF_UNSETTLED },
	{}
};

/*
 * Is @pc the pop that follows a pushf?  That pair comes from inline assembly, so DWARF doesn't know
 * that the pushf has moved rsp.
 */
static bool pops_flags(const u8 *start, const u8 *pc)
{
	return pc > start && pc[-1] == 0x9c && (pc[*pc == 0x41] & 0xf8) == 0x58;
}

/*
 * When gcc realigns the stack, it pushes a copy of the return address.  Return the copy's offset
 * from rsp at @pc, in the function that starts at @at.  If there is no copy, the result is odd, so
 * it matches no answer.
 */
static long place_of_copy(const u8 *at, const u8 *pc)
{
	long place = -1;

	for (; at < pc; at += instruction_size(at, pc - at)) {
		if (at[0] == 0x41 && at[1] == 0xff && (at[2] & 0xf8) == 0x70 && at[3] == 0xf8)
			place = 0;
		else if (*at == 0x55)
			place += 8;
	}
	return place;
}

enum verdict judge(struct jf_answer answer, const struct call_frame *frame, const u8 *start,
		   const u8 *pc)
{
	const long place = frame->cfa_offset + frame->saved_at;

	if (answer.finding == JF_WHOLE)
		return frame->cfa_register == RBP || frame->has_record ? AGREES : DISAGREES;
	if (frame->cfa_register == RBP || !frame->is_saved)
		return DISAGREES;
	if (frame->cfa_register != RSP)
		return answer.offset == place_of_copy(start, pc) ? DWARF_IS_LATE : DISAGREES;
	if (pops_flags(start, pc) && answer.offset == place + 8)
		return DWARF_IS_LATE;
	return answer.offset == place ? AGREES : DISAGREES;
}

const u8 *tracing_site_of(const u8 *start, const u8 *end, const u8 *fentry)
{
	const u8 *at = start + (end - start >= 4 && !memcmp(start, "\xf3\x0f\x1e\xfa", 4) ? 4 : 0);
	int distance;

	if (end - at < 5 || *at != 0xe8)
		return NULL;
	memcpy(&distance, at + 1, sizeof(distance));
	return at + 5 + distance == fentry ? at : NULL;
}

size_t instruction_size(const u8 *at, size_t room)
{
	struct insn insn;

	return jf_insn_decode(&insn, at, room < MAX_INSN_SIZE ? room : MAX_INSN_SIZE) ? 1 :
	       insn.length;
}
