/* SPDX-License-Identifier: GPL-2.0 */
/* Work that runs much compiled code. */
#ifndef _JFT_LIB_CALLS_H
#define _JFT_LIB_CALLS_H

#include "system.h"

#define LEAVES	"/sys/module/jf_leaves/parameters/run"

/* The functions of jf_leaves.ko, each of which the next calls. */
enum { LEAF, MIDDLE, OUTER, NR_LEAVES };

struct span {
	uint64_t start, end;
};

void find_leaves(struct span *functions);
void make_varied_calls(void);

#endif /* _JFT_LIB_CALLS_H */
