/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parse the words of a stack trace.  A take_*() function advances @text past what it has parsed.
 * If it finds nothing, it returns false and leaves @text alone.
 */
#ifndef _JF_TOOL_TEXT_TOKENS_H
#define _JF_TOOL_TEXT_TOKENS_H

#include "tool/text/frame.h"

bool parse_hex(struct span word, uint64_t *value);
bool is_hex_address(struct span word, uint64_t *address);
bool is_decimal_address(struct span word, uint64_t *address);
bool take_offset(struct span *text, struct frame *frame);
bool take_time(struct span *text, uint64_t *time);
bool is_exception_entry(struct span text);

#endif /* _JF_TOOL_TEXT_TOKENS_H */
