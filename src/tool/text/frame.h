/* SPDX-License-Identifier: GPL-2.0 */
/* What a piece of text says of one place in the kernel's code. */
#ifndef _JF_TOOL_TEXT_FRAME_H
#define _JF_TOOL_TEXT_FRAME_H

#include "tool/text/span.h"

/* Where an answer can go without spoiling the text for its next reader. */
enum syntax {
	IN_PROSE,	/* in parentheses, after the frame */
	IN_PERF,	/* inside the parentheses of the object's name */
	IN_FOLDED,	/* as part of the frame, with no blank or semicolon */
	IN_GDB,		/* in place of "?? ()" */
	IN_JSON_MEMBER,	/* in a member of its own, after the number */
	IN_JSON_VALUE,	/* in a string that replaces the number */
};

struct moment {
	enum { NO_TIME, LOG_TIME, SAMPLE_TIME } source;
	uint64_t time;
};

/* It has an address, a name, or both. */
struct frame {
	uint64_t address;
	struct span name;
	bool has_offset;
	uint64_t offset;
	uint64_t size;		/* the symbol's, or 0 */
	enum address_kind kind;
	struct moment when;
	uint64_t input_line;	/* counted from 1 */

	enum syntax syntax;
	struct span whole;
	struct span label;	/* what a better name may replace; may be empty */
	struct span object;	/* perf's name of the object, or JSON's of the member */
};

#endif /* _JF_TOOL_TEXT_FRAME_H */
