/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that /proc/kallsyms lists, including those of modules. */
#ifndef _JF_TOOL_INPUT_KALLSYMS_H
#define _JF_TOOL_INPUT_KALLSYMS_H

#include "tool/base/util.h"

struct kernel_symbol {
	uint64_t address;	/* 0 if /proc/kallsyms hides it */
	const char *name;
};

const struct kernel_symbol *kernel_functions(size_t *count);
const char *kernel_function_at(uint64_t address);

#endif /* _JF_TOOL_INPUT_KALLSYMS_H */
