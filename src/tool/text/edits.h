/* SPDX-License-Identifier: GPL-2.0 */
/* Replacements and insertions for one line of the input, kept in order from left to right. */
#ifndef _JF_TOOL_TEXT_EDITS_H
#define _JF_TOOL_TEXT_EDITS_H

#include "tool/base/buffer.h"
#include "tool/text/span.h"

struct edit {
	struct span old;	/* the text to replace; empty for an insertion */
	/* Offset of the new text in edits.texts; it ends where the next edit's starts. */
	size_t text;
	unsigned int quotes;	/* how many nested JSON strings enclose the edit */
};

struct edits {
	struct edit *all;
	size_t count, most;	/* most is the number of elements allocated in all[] */
	struct buffer texts;
};

struct buffer *replace(struct edits *edits, struct span old);
void apply_edits(struct edits *edits, struct span line, struct buffer *out);

static inline struct buffer *insert(struct edits *edits, const char *place)
{
	return replace(edits, span_of(place, place));
}

#endif /* _JF_TOOL_TEXT_EDITS_H */
