/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's part of the tests of reading ahead. */
#ifndef _JFT_COMPILED_H
#define _JFT_COMPILED_H

#include "functions.h"

struct bytes {
	const void *start;
	size_t size;
};

/* A traced function's site is its first instruction. */
enum author { TRACED, BY_HAND, GAP };

struct reading {
	const char *what;	/* NULL in the last */
	enum author author;
	struct bytes code;
	unsigned int pc;
	enum jf_finding finding;
	int offset;
	struct bytes next;	/* a function that follows at once, and isn't traced */
	unsigned int probed;
	struct bytes displaced;	/* by a kprobe there */
};

extern const struct reading readings[];

/* What DWARF says of an instruction, in its own numbers. */
struct call_frame {
	int cfa_register;
	long cfa_offset;
	bool is_saved;		/* the return address is on the stack */
	long saved_at;		/* from the CFA */
	bool has_record;	/* it says that the frame pointer points to its old value */
};

extern const int dwarf_fp;

enum verdict {
	AGREES,
	DWARF_IS_LATE,	/* it has the frame of before an instruction that the compiler passed */
	DISAGREES,
};

/* @answer is one of the three that settle it.  The function starts at @start. */
enum verdict judge(struct jf_answer answer, const struct call_frame *frame, const u8 *start,
		   const u8 *pc);

/* In a vmlinux that hasn't been patched yet. */
const u8 *tracing_site_of(const u8 *start, const u8 *end, const u8 *fentry);
size_t instruction_size(const u8 *at, size_t room);

#endif /* _JFT_COMPILED_H */
