/* SPDX-License-Identifier: GPL-2.0 */
/* Tell from a frame's place in its stack trace whether the frame is a return address. */
#ifndef _JF_TOOL_TEXT_STACKS_H
#define _JF_TOOL_TEXT_STACKS_H

#include "tool/text/lines.h"

/* What the earlier lines have shown of the current stack trace.  Zero it at the start of a text. */
struct stack {
	/*
	 * The number of the current line.  A mail client may wrap a line just after its timestamp,
	 * and the two halves then count as one line.
	 */
	uint64_t line_number;
	/* The last line that was a frame or a title, other than an oops's "?" frames. */
	uint64_t previous_line;
	/* What that line was.  The values for ordinary frames must come last. */
	enum {
		AFTER_NOTHING,
		AFTER_TOP,	/* a title whose first frame is an interrupted instruction */
		AFTER_ENTRY,	/* an exception's entry code */
		AFTER_DOUBT,	/* text that may be entry code, but isn't a whole frame */
		AFTER_FRAME,	/* any other frame */
		/*
		 * A BPF trampoline or a bare address, which may have called the next frame if the
		 * stack is printed outermost first.
		 */
		AFTER_CALLER,
	} previous;
	bool had_size;		/* the previous frame had its symbol's size */
	bool in_sample;		/* in the frames below the header of a perf sample */
	bool may_be_reversed;	/* the outermost frame may have come first */
	bool guessed_entry;	/* entry code is among the "?" frames since the previous frame */

	/* The last frame that was marked as the interrupted instruction, as by "RIP:". */
	struct {
		uint64_t address, offset;
		struct saved name;
		bool is_known;
		bool is_passed;	/* other frames of the stack have come since */
	} interrupted;

	/* What kind_of() has seen on the current line. */
	bool line_is_marked, line_has_size, line_has_sample;
	const char *last_root;	/* in a folded stack, the last name with ROLE_ROOT, or its start */
};

/* Several CPUs or hosts may write their stack traces into one log at the same time. */
struct stacks {
	struct stack of_writer[8];
	uint32_t writers[8];
	unsigned int current, oldest;
};

struct stack *stack_of_line(struct stacks *stacks, const struct text_line *line);
bool starts_excerpt(const struct stack *stack, const struct text_line *line);
enum address_kind kind_of(struct stack *stack, const struct text_line *line,
			  const struct frame *frame);
void add_line_to_stack(struct stack *stack, const struct text_line *line);

#endif /* _JF_TOOL_TEXT_STACKS_H */
