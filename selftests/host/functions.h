/* SPDX-License-Identifier: GPL-2.0 */
/* What src/compiled/ is to the module: some functions, and a kprobe among them. */
#ifndef _JFT_FUNCTIONS_H
#define _JFT_FUNCTIONS_H

#include <stddef.h>

#include "compiled/compiled.h"

extern struct text {
	const struct jf_function *functions;	/* in order */
	size_t count;
	const u8 *probed;
	const void *displaced;
	size_t nr_displaced;
	const u8 *return_thunk, *bit_counters[2];
} text;

/* With no registers to vouch for one path, all must agree in a function that has no site. */
struct jf_answer read_ahead(const u8 *pc);
struct jf_answer read_one_path(const u8 *pc);

#endif /* _JFT_FUNCTIONS_H */
