// SPDX-License-Identifier: GPL-2.0
/* x86-64 machine code for the analyser's tests. code.h describes the interface. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <arch/layout.h>

#include "code.h"

#define CODE(kind, text)	{ .bytes = text, .size = sizeof(text) - 1, .class = kind }
#define ROW(reg, size, save)	{ .base = JITFRAME_##reg, .cfa = size, .bp = save }
#define FRAME			"\x55\x48\x89\xe5"

/*
 * A jrcxz starts at each of these bytes.  Branches are two bytes long, so with overlapping
 * decodings this has more of them than ordinary code of its size can.
 */
#define BRANCHES		"\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3\xe3"

const struct example examples[] = {
	{ "paths that disagree", PLAIN("\x74\x01\x50\x90\xc3"), 3, UNKNOWN(CONFLICT) },
	{ "a loop that pushes", PLAIN("\x90\x50\x75\xfd\xc3"), 1, UNKNOWN(CONFLICT) },
	{ "the code before a loop that pushes", PLAIN("\x90\x50\x75\xfd\xc3"), 0, ROW(SP, 8, 0) },
	{ "an aligned rsp", PLAIN("\x48\x83\xe4\xf0\xc3"), 4, UNKNOWN(SP_LOST) },
	{ "a 32-bit write to rsp", PLAIN("\x83\xec\x08\xc3"), 3, UNKNOWN(SP_LOST) },
	{ "pop %rsp", PLAIN("\x50\x5c\xc3"), 2, UNKNOWN(SP_LOST) },
	{ "xchg with rbp", PLAIN("\x48\x95\xc3"), 2, UNKNOWN(BP_LOST) },
	{ "VEX writing rbp", PLAIN("\xc4\xe2\xd0\xf3\xc8\xc3"), 5, UNKNOWN(BP_LOST) },
	{ "cr0 to rbp", PLAIN("\x0f\x20\xc5\xc3"), 3, UNKNOWN(BAD_INSN) },
	{ "a save below rsp", PLAIN("\x48\x89\x6c\x24\xf8\x31\xed\xc3"), 7, UNKNOWN(BP_LOST) },
	{ "a save that was popped", PLAIN("\x55\x58\x31\xed\xc3"), 4, UNKNOWN(BP_LOST) },
	{ "a wide store on saved rbp", PLAIN(FRAME "\x0f\x11\x45\xf8\xc9\xc3"), 8,
	  UNKNOWN(BP_LOST) },
	{ "a store beside the save", PLAIN(FRAME "\x88\x45\xff\xc9\xc3"), 7, ROW(BP, 16, -16) },
	{ "a per-CPU store", PLAIN(FRAME "\x65\x89\x45\x00\xc9\xc3"), 8, ROW(BP, 16, -16) },
	{ "rbp saved through rdx", PLAIN("\x50\x48\x89\xea\x48\x89\x14\x24\x31\xed\x5d\xc3"), 10,
	  ROW(SP, 16, -16) },
	{ "a popped return address", PLAIN("\x58\x90\xff\xe0"), 1, UNKNOWN(BAD_DEPTH) },
	{ "a huge frame", PLAIN("\x48\x81\xec\x00\x00\x01\x00\xc3"), 7, UNKNOWN(BAD_DEPTH) },
	{ "a return with a frame", PLAIN("\x50\xc3"), 0, UNKNOWN(BAD_EXIT) },
	{ "a jump table", PLAIN(FRAME "\xff\xe0"), 0, UNKNOWN(BAD_EXIT) },
	{ "overlapping code", PLAIN("\x74\x01\xb8\xc3\x00\x00\x00\xc3"), 0, UNKNOWN(OVERLAP) },
	{ "a cut instruction", PLAIN("\x90\xb8\x00"), 0, UNKNOWN(BAD_INSN) },
	{ "a 16-bit push", PLAIN("\x66\x50\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "enter", PLAIN("\xc8\x08\x00\x00\xc9\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "iret", PLAIN("\x48\xcf"), 0, UNKNOWN(BAD_INSN) },
	{ "a call for its address", PLAIN("\xe8\x00\x00\x00\x00\x58\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "a local function", PLAIN("\x50\xe8\x02\x00\x00\x00\x58\xc3\xc3"), 8, ROW(SP, 8, 0) },
	{ "unreached code", PLAIN("\xc3\x50\x58\xc3"), 1, UNKNOWN(UNREACHED) },
	{ "padding", PLAIN("\xc3\xcc\xcc"), 1, UNKNOWN(NOT_CODE) },
	{ "FineIBT's preamble", PLAIN("\x74\x07\x0f\x0b\x90\x66\x0f\x1f\x00\xc3"), 5,
	  UNKNOWN(NOT_CODE) },
	{ "data", CODE(JITFRAME_CODE_THEN_DATA, "\xc3\x12\x34"), 1, UNKNOWN(NOT_CODE) },
	{ "a replaced program", PROG("\xe9\x11\x11\x11\x11" FRAME "\xc9\xc3"), 5, ROW(SP, 8, 0) },
	{ "a patch under way", PROG("\xcc\x50\x50\x50\x50" FRAME "\xc9\xc3"), 5, ROW(SP, 8, 0) },
	{ "a goto's target", PROG(FRAME "\xff\xe0\xcc\x90\xc9\xc3"), 7, ROW(BP, 16, -16) },
	{ "an exception callback", PROG("\x48\x89\xf4\x48\x89\xd5\xc9\xc3"), 3, ROW(DX, 16, -16) },
	{ "half a callback's prologue", PROG("\x48\x89\xf4\x90\xc9\xc3"), 4, UNKNOWN(SP_LOST) },
	{ "a skipped frame", TRAMPOLINE(FRAME "\xc9\x48\x83\xc4\x08\xc3"), 9, ROW(SP, 8, 0) },
	{ "a retired trampoline", TRAMPOLINE(FRAME "\xe9\x01\x00\x00\x00\x90\xc9\xc3"), 9,
	  ROW(BP, 16, -16) },
	{ "more branches than the queue holds",
	  PROG("\xf3\x0f\x49\x83\x3f\xfe\xb7\x7a\xc0\x74\xe7\x4c\x89\xe8\x48\x8b\x5d"
	       BRANCHES BRANCHES BRANCHES BRANCHES "\x5d\x5b\xc9\xc3\xcc"), 0, UNKNOWN(OVERLAP) },
	{}
};

size_t random_program(char *code)
{
	static const char *const snippets[] = {
		"\x53", "\x41\x5d", "\x31\xc0", "\x48\x89\xfb", "\x48\x83\xec\x10", "\x89\x45\xf8",
		"\x48\x8b\x45\xf0", "\xe8\x11\x22\x33\x44", "\xff\xd0", "\x74", "\xeb",
	};
	static const char *const exits[] = {
		"\xc9\xc3", "\xc9\xc3\xcc", "\xc9\xe9\x11\x22\x33\x44",
	};
	char *end = stpcpy(code, "\xf3\x0f\x1e\xfa\x66\x90" FRAME);
	int left = 1 + rand() % 12, exit_at = rand() % left;

	while (left--) {
		end = stpcpy(end, ONE_OF(snippets));
		if (end[-1] == '\x74' || end[-1] == '\xeb')
			*end++ = rand() % 32 - 16;
		if (left == exit_at)
			end = stpcpy(end, ONE_OF(exits));
	}
	return end - code;
}

size_t backward_branches(char *code, size_t count)
{
	size_t i;

	code[0] = 0x90;
	for (i = 0; i < count; i++)
		memcpy(code + 1 + 2 * i, i ? "\x75\xfc" : "\x75\xfe", 2);
	memcpy(code + 1 + 2 * count, "\x50\xeb\xfb", 3);
	return 2 * count + 4;
}

void check_known_row(const struct jitframe_row *row)
{
	assert(row->base <= JITFRAME_DX && row->cfa >= 8);
	assert(!(row->flags & JITFRAME_ROW_RA_REGISTERS));
	assert(row->base == JITFRAME_SP ? -row->bp <= row->cfa : row->bp);
}

/* At each of the first 256 offsets, the cached decoder must give the same result as jf_decode(). */
void check_decoder(const void *text, size_t size)
{
	static struct jf_memo memo;
	size_t offset;

	for (offset = 0; offset < size && offset < 256; offset++) {
		struct jf_op fresh, op;

		jf_memo_decode(&memo, text + offset, size - offset, &op);
		jf_decode(text + offset, size - offset, &fresh);
		assert(op.flow == fresh.flow);
		assert(op.flow == JF_INVALID || (op.bits == fresh.bits && op.value == fresh.value));
	}
}
