/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU's compiled.c provides to the tests of jf_read_ahead(), which finds the return
 * address in compiled code: examples for ahead_test.c, and a comparison with DWARF for
 * against_dwarf.c.
 */
#ifndef _JFT_COMPILED_H
#define _JFT_COMPILED_H

#include "functions.h"

struct bytes {
	const void *start;
	size_t size;
};

/*
 * What kind of code an example is.  A TRACED function has an ftrace call site, which in the
 * examples is its first instruction.  A function written BY_HAND has none.  A GAP is text that
 * isn't an ordinary function, such as entry code or a PLT.
 */
enum author { TRACED, BY_HAND, GAP };

/* An example: reading ahead from the offset pc in code must give this finding and this offset. */
struct reading {
	const char *what;	/* a description; NULL ends the array */
	enum author author;
	struct bytes code;
	unsigned int pc;
	enum jf_finding finding;
	int offset;
	struct bytes next;	/* an untraced function that directly follows code */
	unsigned int probed;	/* the offset of a kprobe, if displaced isn't empty */
	struct bytes displaced;	/* the original bytes that the kprobe overwrote */
};

extern const struct reading readings[];

/* The DWARF rule at one instruction.  Registers have their DWARF numbers. */
struct call_frame {
	int cfa_register;
	long cfa_offset;
	bool is_saved;		/* the return address is on the stack */
	long saved_at;		/* where it is saved, as an offset from the CFA */
	bool has_record;	/* the frame pointer points to the caller's saved frame pointer */
};

extern const int dwarf_fp;

enum verdict {
	AGREES,
	DWARF_IS_LATE,	/* DWARF doesn't yet reflect an earlier instruction's effect */
	DISAGREES,
};

/*
 * Compare @answer with @frame, the DWARF rule at @pc in the function that begins at @start.  The
 * answer's finding must be JF_WHOLE, JF_IN_LINK or JF_ON_STACK.
 */
enum verdict judge(struct jf_answer answer, const struct call_frame *frame, const u8 *start,
		   const u8 *pc);

/*
 * Return the ftrace call site of the function from @start to @end, or NULL if it has none.  The
 * code is as in the vmlinux file, before ftrace has patched it.  @fentry is the address of
 * __fentry__.
 */
const u8 *tracing_site_of(const u8 *start, const u8 *end, const u8 *fentry);
size_t instruction_size(const u8 *at, size_t room);

#endif /* _JFT_COMPILED_H */
