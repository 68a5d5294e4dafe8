/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parse the words of a stack trace.  A take_*() function advances @text past what it has parsed.
 * If it finds nothing, it returns false and leaves @text alone.
 */
#ifndef _JF_TOOL_TEXT_TOKENS_H
#define _JF_TOOL_TEXT_TOKENS_H

#include "tool/text/frame.h"

#define ADDRESS_DIGITS	16

bool parse_hex(struct span word, uint64_t *value);
bool is_hex_address(struct span word, uint64_t *address);
bool is_address(struct span word);
bool is_address_without_top(struct span before, struct span word, uint64_t *address);
bool is_decimal_address(struct span word, uint64_t *address);
bool take_offset(struct span *text, struct frame *frame);
bool take_time(struct span *text, uint64_t *time);
bool parse_microseconds(struct span digits, uint64_t *time);

#endif /* _JF_TOOL_TEXT_TOKENS_H */
