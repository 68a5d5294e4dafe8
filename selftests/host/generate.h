/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generate random functions, and record the true state of the stack before each instruction.
 * layout_test.c checks the analyser's rows against those records.
 */
#ifndef _JFT_GENERATE_H
#define _JFT_GENERATE_H

#include <stdbool.h>
#include <jitframe/layout.h>

#define MAX_CODE	16384

/*
 * The state before the instruction at offset. sp, bp and saved are depths, in bytes below the CFA
 * (the caller's stack pointer).  A depth that has no single true value is 0, except that on arm64,
 * where sp can really be at depth 0, such an sp is -1.
 */
struct truth {
	unsigned int offset;
	int sp;			/* where the stack pointer points */
	int bp;			/* where the frame pointer points, if into the frame */
	/* Where the caller's frame pointer is saved; on arm64, the frame record. */
	int saved;
	bool bp_is_callers;	/* the frame pointer register still has the caller's value */
	unsigned int holders;	/* arm64: a bit for each register that has the return address */
};

struct function {
	unsigned char code[MAX_CODE];
	unsigned int size;
	struct truth truths[MAX_CODE];
	unsigned int nr_truths;
	bool supported;		/* the analyser must find a known row for every instruction */
};

void generate(struct function *function, unsigned int seed);

/* Does @row, which the analyser derived, agree with @truth? */
bool is_true(const struct jitframe_row *row, const struct truth *truth);

#endif /* _JFT_GENERATE_H */
