/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of the running kernel's vmlinux. */
#ifndef _JF_TOOL_INPUT_SYMBOLS_H
#define _JF_TOOL_INPUT_SYMBOLS_H

#include "tool/base/util.h"

struct function {
	uint64_t start;
	const char *name;
};

void read_functions(void);
const struct function *function_named(const char *name);
const struct function *function_at(uint64_t address);
bool has_bpf_symbol(const char *name);

/* The functions are in an array that is sorted by address, so each ends where the next starts. */
static inline uint64_t function_end(const struct function *function)
{
	return function[1].start;
}

#endif /* _JF_TOOL_INPUT_SYMBOLS_H */
