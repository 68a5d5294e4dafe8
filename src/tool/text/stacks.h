/* SPDX-License-Identifier: GPL-2.0 */
/* How stacks are laid out in lines, and so which of their frames are return addresses. */
#ifndef _JF_TOOL_TEXT_STACKS_H
#define _JF_TOOL_TEXT_STACKS_H

#include "tool/text/frame.h"

/* What the lines so far tell of the next. */
struct stack {
	struct moment when;
	bool in_sample;			/* of perf or ftrace: it lasts until a blank line */
	enum address_kind next;		/* the kind of an indented frame there */
};

struct text_line {
	struct span text;		/* without blanks at its end */
	struct span body;		/* without those at its start, or a log's prefix */
	struct moment when;
	enum {
		LINE_OTHER,
		LINE_LOGGED,
		LINE_HEADER,		/* of a sample */
		LINE_INDENTED,		/* a frame of perf, bpftrace or bcc */
		LINE_NUMBERED,		/* one of gdb, crash or drgn */
		LINE_FOLDED,
	} shape;
	enum address_kind expected;
	bool enters_exception;		/* set it if a frame is entry code */
};

void begin_line(struct stack *stack, struct text_line *line, struct span text);
void end_line(struct stack *stack, const struct text_line *line);
enum address_kind kind_of(const struct text_line *line, const struct frame *frame);
bool is_folded_frame(const struct text_line *line, struct span *frame);

#endif /* _JF_TOOL_TEXT_STACKS_H */
