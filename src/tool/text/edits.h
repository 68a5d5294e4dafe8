/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to one line of the input, in the order of their places. */
#ifndef _JF_TOOL_TEXT_EDITS_H
#define _JF_TOOL_TEXT_EDITS_H

#include "tool/base/buffer.h"
#include "tool/text/span.h"

struct edit {
	struct span old;	/* empty for an insertion */
	size_t text;		/* where its text starts; it ends where the next one's does */
	unsigned int quotes;	/* how many JSON strings it is inside */
};

struct edits {
	struct edit *all;
	size_t count, most;	/* the most that there have been */
	struct buffer texts;
};

struct buffer *replace(struct edits *edits, struct span old);
void apply_edits(struct edits *edits, struct span line, struct buffer *out);

static inline struct buffer *insert(struct edits *edits, const char *place)
{
	return replace(edits, span_of(place, place));
}

#endif /* _JF_TOOL_TEXT_EDITS_H */
