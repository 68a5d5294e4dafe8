/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's configuration and symbols. */
#ifndef _JF_TOOL_INPUT_KERNEL_H
#define _JF_TOOL_INPUT_KERNEL_H

#include "tool/base/util.h"

char *read_config(const char *release);
bool has_option(const char *config, const char *option);
bool has_one_symbol(const char *kallsyms, const char *name);

#endif /* _JF_TOOL_INPUT_KERNEL_H */
