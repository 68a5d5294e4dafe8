/* SPDX-License-Identifier: GPL-2.0 */
/* Recover the address of generated code that a symbolizer named after the nearest module symbol. */
#ifndef _JF_TOOL_INPUT_MODULE_SYMBOLS_H
#define _JF_TOOL_INPUT_MODULE_SYMBOLS_H

#include "tool/base/tool.h"

uint64_t next_address_past_symbol(const char *name, size_t size, uint64_t offset, size_t *cursor);

#endif /* _JF_TOOL_INPUT_MODULE_SYMBOLS_H */
