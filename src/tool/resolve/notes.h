/* SPDX-License-Identifier: GPL-2.0 */
/* Format the answer for a frame as text or as JSON. */
#ifndef _JF_TOOL_RESOLVE_NOTES_H
#define _JF_TOOL_RESOLVE_NOTES_H

#include "tool/base/buffer.h"
#include "tool/resolve/answer.h"

enum style {
	STYLE_ALONE,	/* on a line of its own, as the answer to an argument */
	STYLE_INLINE,	/* inside a line of the input */
	STYLE_COMPACT,	/* inside one word of the input: no spaces, and fewer notes */
};

enum parts {
	WITH_NAME	= 1 << 0,
	WITH_LINE	= 1 << 1,
	WITH_NOTES	= 1 << 2,
};

void add_answer(struct buffer *to, const struct answer *answer, enum parts parts, enum style style);
void json_answer(const struct answer *answer, uint64_t input_line);
void json_life(const struct region *region);
void json_filter(const struct filter *filter);

#endif /* _JF_TOOL_RESOLVE_NOTES_H */
