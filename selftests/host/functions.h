/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for the module's knowledge of the kernel's text, for testing jf_read_ahead() in user
 * space: a list of functions, and at most one kprobe in them.
 */
#ifndef _JFT_FUNCTIONS_H
#define _JFT_FUNCTIONS_H

#include <stddef.h>

#include "compiled/compiled.h"

extern struct text {
	const struct jf_function *functions;	/* sorted by address */
	size_t count;
	const u8 *probed;			/* the address of the kprobe, or NULL */
	const void *displaced;			/* the original bytes at that address */
	size_t nr_displaced;
	const u8 *return_thunk, *bit_counters[2];
} text;

/*
 * Read ahead from @pc.  In a function with no ftrace call site, read_ahead() requires all paths to
 * agree, as the module does when it has no registers to check one path's answer against.
 * read_one_path() accepts a single path in every function.
 */
struct jf_answer read_ahead(const u8 *pc);
struct jf_answer read_one_path(const u8 *pc);

#endif /* _JFT_FUNCTIONS_H */
