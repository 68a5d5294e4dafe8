/* SPDX-License-Identifier: GPL-2.0 */
/* Modules' symbols by which a symbolizer has named generated code, for lack of a nearer one. */
#ifndef _JF_TOOL_INPUT_MODULE_SYMBOLS_H
#define _JF_TOOL_INPUT_MODULE_SYMBOLS_H

#include "tool/base/tool.h"

uint64_t next_past_bystander(const char *name, size_t size, uint64_t offset, size_t *cursor);

#endif /* _JF_TOOL_INPUT_MODULE_SYMBOLS_H */
