/* SPDX-License-Identifier: GPL-2.0 */
/* Recognize the layout of stack traces, to tell which frames are return addresses. */
#ifndef _JF_TOOL_TEXT_STACKS_H
#define _JF_TOOL_TEXT_STACKS_H

#include "tool/text/frame.h"

/* The state that is carried from one line of the input to the next. */
struct stack {
	struct moment when;
	/* In a perf or ftrace sample, until an empty or unindented line. */
	bool in_sample;
	enum address_kind next;		/* the kind of a frame on the next line */
};

struct text_line {
	struct span text;		/* the line, without trailing blanks */
	struct span body;		/* text, without leading blanks or a log's prefix */
	struct moment when;
	enum {
		LINE_OTHER,
		LINE_LOGGED,		/* a line of the kernel's log */
		LINE_HEADER,		/* the first line of a perf or ftrace sample */
		LINE_INDENTED,		/* a frame of perf, bpftrace or bcc */
		LINE_NUMBERED,		/* a "#N" frame of gdb, crash or drgn */
		LINE_FOLDED,		/* a whole stack, as in "a;b;c 12" */
	} shape;
	enum address_kind expected;	/* the kind of a stack's frame on this line, if known */
	bool enters_exception;		/* take_frame() found exception entry code on this line */
};

void begin_line(struct stack *stack, struct text_line *line, struct span text);
void end_line(struct stack *stack, const struct text_line *line);
enum address_kind kind_of(const struct text_line *line, const struct frame *frame);
bool is_folded_frame(const struct text_line *line, struct span *frame);

#endif /* _JF_TOOL_TEXT_STACKS_H */
