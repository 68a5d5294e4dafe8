/* SPDX-License-Identifier: GPL-2.0 */
/* Random functions, with the true state of the stack before each instruction. */
#ifndef _JFT_GENERATE_H
#define _JFT_GENERATE_H

#include <stdbool.h>

#define MAX_CODE	16384

/* Depths are bytes below the CFA; 0 stands for no single true value. */
struct truth {
	unsigned int offset;
	int sp;			/* where rsp points */
	int bp;			/* where rbp points, if into the frame */
	int saved;		/* where the caller's rbp is saved */
	bool bp_is_callers;
};

struct function {
	unsigned char code[MAX_CODE];
	unsigned int size;
	struct truth truths[MAX_CODE];
	unsigned int nr_truths;
	bool supported;		/* it has only instructions that the analyser must follow */
};

void generate(struct function *function, unsigned int seed);

#endif /* _JFT_GENERATE_H */
