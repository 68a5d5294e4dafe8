/* SPDX-License-Identifier: GPL-2.0 */
/* Where each compiled function lies, in vmlinux and in the live modules.  Plain C. */
#ifndef _JF_COMPILED_FUNCTIONS_H
#define _JF_COMPILED_FUNCTIONS_H

#include <linux/types.h>

struct jf_function {
	const u8 *start, *end;
	const u8 *site;		/* where it can be traced, or NULL.  Only a compiler makes these. */
	bool is_gap;		/* it is no function, but entry code or what lies between two */
};

/* The caller has interrupts off, and the code stays mapped until it turns them on. */
bool jf_find_function(const u8 *at, struct jf_function *function);

void jf_functions_start(void);
void jf_functions_stop(void);
unsigned long jf_functions_bytes(void);

#endif /* _JF_COMPILED_FUNCTIONS_H */
