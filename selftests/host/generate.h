/* SPDX-License-Identifier: GPL-2.0 */
/* Random functions, with the true state of the stack before each instruction. */
#ifndef _JFT_GENERATE_H
#define _JFT_GENERATE_H

#include <stdbool.h>
#include <jitframe/layout.h>

#define MAX_CODE	16384

/* Depths are bytes below the CFA.  No single true value is 0 on x86, and for sp -1 on arm64. */
struct truth {
	unsigned int offset;
	int sp;			/* where the stack pointer points */
	int bp;			/* where the frame pointer points, if into the frame */
	int saved;		/* where the caller's is saved; on arm64, with the return address */
	bool bp_is_callers;
	unsigned int holders;	/* arm64: a bit for each register that has the return address */
};

struct function {
	unsigned char code[MAX_CODE];
	unsigned int size;
	struct truth truths[MAX_CODE];
	unsigned int nr_truths;
	bool supported;		/* it has only instructions that the analyser must follow */
};

void generate(struct function *function, unsigned int seed);
bool is_true(const struct jitframe_row *row, const struct truth *truth);

#endif /* _JFT_GENERATE_H */
