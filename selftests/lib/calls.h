/* SPDX-License-Identifier: GPL-2.0 */
/* System calls that run a wide range of compiled code, and the functions of jf_leaves. */
#ifndef _JFT_LIB_CALLS_H
#define _JFT_LIB_CALLS_H

#include "system.h"

#define LEAVES	"/sys/module/jf_leaves/parameters/run"

/*
 * Indexes for the functions of jf_leaves: jfl_outer() calls jfl_middle(), which calls jfl_leaf().
 */
enum { LEAF, MIDDLE, OUTER, NR_LEAVES };

struct span {
	uint64_t start, end;
};

void find_leaves(struct span *functions);
void make_varied_calls(void);

#endif /* _JFT_LIB_CALLS_H */
