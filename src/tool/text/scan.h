/* SPDX-License-Identifier: GPL-2.0 */
/* Find the frames in a stream of text, in bounded memory, and copy it with a caller's edits. */
#ifndef _JF_TOOL_TEXT_SCAN_H
#define _JF_TOOL_TEXT_SCAN_H

#include "tool/text/edits.h"
#include "tool/text/stacks.h"

/* A longer line is scanned in pieces, as prose or JSON. */
#define MAX_LINE	(1 << 20)

struct scanner {
	/* The frame's spans last only for the call.  It may edit them, and what lies between. */
	void (*found)(const struct frame *frame, struct edits *edits);
	struct buffer out;

	struct edits edits;
	struct stack stack;
	uint64_t newlines;
	enum { AT_LINE, IN_PIECES, IN_STRING, GIVEN_UP } state;
};

size_t scan(struct scanner *scanner, struct span text, bool is_last);
void free_scanner(struct scanner *scanner);

#endif /* _JF_TOOL_TEXT_SCAN_H */
