// SPDX-License-Identifier: GPL-2.0
/* Collect replacements and insertions for one line of the input, and then apply them together. */
#include <stdlib.h>

#include "tool/text/edits.h"

/*
 * Record that @old, a part of the current line, is to be replaced.  Returns the buffer to which the
 * caller must append the new text before the next edit.  Edits must be made from left to right.
 */
struct buffer *replace(struct edits *edits, struct span old)
{
	if (edits->count == edits->most)
		(void)append(edits->all, edits->most);
	edits->all[edits->count++] = (struct edit){ old, edits->texts.size };
	return &edits->texts;
}

/* Append @text to @out, escaped @quotes times: once for each JSON string that encloses it. */
static void add_quoted(struct buffer *out, const char *text, size_t size, unsigned int quotes)
{
	struct buffer escaped = {};

	if (!quotes) {
		add_bytes(out, text, size);
		return;
	}
	add_json_escaped(&escaped, text, size);
	add_quoted(out, escaped.data, escaped.size, quotes - 1);
	free(escaped.data);
}

/* Append @line to @out with all of @edits applied, and empty @edits for the next line. */
void apply_edits(struct edits *edits, struct span line, struct buffer *out)
{
	size_t i;

	for (i = 0; i < edits->count; i++) {
		const struct edit *edit = &edits->all[i];
		size_t end = i + 1 < edits->count ? edit[1].text : edits->texts.size;

		add_bytes(out, line.start, edit->old.start - line.start);
		add_quoted(out, edits->texts.data + edit->text, end - edit->text, edit->quotes);
		line.start = edit->old.end;
	}
	add_bytes(out, line.start, size_of(line));
	edits->count = 0;
	edits->texts.size = 0;
}
