/* SPDX-License-Identifier: GPL-2.0 */
/* Describe one line of the input: its prefix, its time, its shape, and whether it was wrapped. */
#ifndef _JF_TOOL_TEXT_LINES_H
#define _JF_TOOL_TEXT_LINES_H

#include "tool/text/prefixes.h"
#include "tool/text/roles.h"
#include "tool/text/tokens.h"

/* A line's meaning may depend on this many lines after it, within this many bytes. */
#define LINES_AHEAD	4
#define BYTES_AHEAD	4096

/* Text from an earlier line, which may no longer be in memory itself. */
struct saved {
	size_t size;
	char bytes[MAX_PREFIX];
};

enum shape {
	LINE_OTHER,
	LINE_HEADER,		/* the first line of a perf or ftrace sample */
	LINE_LISTED,		/* it starts with a frame, as the lines of most stack traces do */
	LINE_NUMBERED,		/* a "#N" frame of gdb, crash or drgn */
	LINE_FOLDED,		/* a whole stack, as in "a;b;c 12" */
};

/* What is carried from one line to the next.  A zeroed structure is the start of a text. */
struct past {
	struct saved head;	/* the start of the previous line that wasn't blank */
	struct saved prefix;	/* the last prefix that any line has had */
	struct saved tail;	/* the last words, even if wrapping has spread them over lines */
	/* These four describe the previous line. */
	enum shape shape;
	bool had_body, was_indented, was_logged;
	struct moment when;	/* the time that a line gets if it has none of its own */
	struct moment journal;	/* for time_of_journal_entry() */
	bool breaks_word;	/* quoted-printable has broken the previous line after a letter */
	unsigned int stack_goes_on;	/* for how many more lines the last stack may go on */
	unsigned int wraps;	/* how many unindented lines have inherited "when" */
};

struct text_line {
	struct span text;	/* the line, without trailing blanks */
	struct span ahead;	/* up to BYTES_AHEAD of the text after the line, not yet decoded */
	struct body body;
	const struct past *past;
	struct moment when;
	enum shape shape;
	const char *frame;	/* in a LINE_LISTED, where the frame starts */
	bool may_continue;	/* the line may be the rest of a previous line that was wrapped */
	bool is_displaced;	/* wrapping has left this line's timestamp on the previous line */

	/* These are set while the line's words are scanned. */
	enum role roles;
	unsigned int nr_symbols;
};

static inline struct span saved_text(const struct saved *saved)
{
	return span_of(saved->bytes, saved->bytes + saved->size);
}

struct span next_text(struct span *ahead);
void save(struct saved *to, struct span text);
void begin_line(struct past *past, struct text_line *line, struct span text, struct span ahead);
void end_line(struct past *past, const struct text_line *line);
struct text_line line_after(const struct text_line *line);
bool comes_after(const struct text_line *line, const char *place, const char *words);
bool is_title(const struct text_line *line);
bool is_folded_frame(const struct text_line *line, struct span *frame);

#endif /* _JF_TOOL_TEXT_LINES_H */
