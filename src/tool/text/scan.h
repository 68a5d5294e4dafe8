/* SPDX-License-Identifier: GPL-2.0 */
/* Find the frames in a stream of text, in bounded memory, and copy it with a caller's edits. */
#ifndef _JF_TOOL_TEXT_SCAN_H
#define _JF_TOOL_TEXT_SCAN_H

#include "tool/text/edits.h"
#include "tool/text/stacks.h"

/* A longer line is scanned in parts.  Its frames are then treated only as prose or JSON. */
#define MAX_LINE	(1 << 20)

struct scanner {
	/*
	 * Called for each frame that has no answer yet.  The frame's spans are valid only during
	 * the call.  The callback may edit the text of those spans, and the text between them.
	 */
	void (*found)(const struct frame *frame, struct edits *edits);
	struct buffer out;	/* the edited text; the caller prints and empties it */

	struct edits edits;
	struct past past;
	struct stacks stacks;
	uint64_t newlines;
	/* The state is AT_LINE except within a line longer than MAX_LINE: see scan_part(). */
	enum { AT_LINE, IN_LONG_LINE, IN_STRING, GIVEN_UP } state;
};

/* What follows the text that scan() is given. */
enum supply {
	INPUT_FLOWS,	/* more input: leave the last lines, whose frames may depend on it */
	INPUT_PAUSES,	/* nothing for now: leave only an incomplete last line */
	INPUT_ENDS,	/* nothing: scan everything */
};

size_t scan(struct scanner *scanner, struct span text, enum supply supply);
void free_scanner(struct scanner *scanner);

#endif /* _JF_TOOL_TEXT_SCAN_H */
