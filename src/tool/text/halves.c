// SPDX-License-Identifier: GPL-2.0
/*
 * Recognize a frame of which only one half is on its line.  If "name+0x2c/0x47" is cut after the
 * "2", what is left is a valid frame, but one at another offset and with another source line.
 */
#include "tool/text/halves.h"

/* An offset that is wrapped onto the next line has at most this many bytes there. */
#define MAX_REMAINDER	5

/* Does the line after @line start with the last digits of an offset, or with the symbol's size? */
static bool goes_on_below(const struct text_line *line)
{
	const struct text_line next = line_after(line);
	struct span rest = next.body.text, digits;

	if (next.body.indent || next.body.source == KERNEL_LOG)
		return false;
	digits = take_all(&rest, is_word_byte);
	if (starts_with(rest, "/0"))
		return true;
	take(&digits, "x");
	if (size_of(digits) > MAX_REMAINDER || !parse_hex(digits, &(uint64_t){ 0 }))
		return false;
	/* What may follow a frame: its size, perf's object, a module, or a folded stack's count. */
	if (take(&rest, " ") && is_empty(take_all(&rest, is_digit)))
		return starts_with(rest, "(") || (starts_with(rest, "[") && !find_byte(rest, ':'));
	return is_empty(rest) || starts_with(rest, "/") || starts_with(rest, ";");
}

/*
 * Does @after, which directly follows an offset, show that the offset was cut?  Pagers and editors
 * end a line that doesn't fit with one of these marks.  On a console, another CPU's message may
 * start in the middle of a line.
 */
static bool is_cut_by(struct span after)
{
	if (size_of(after) == 1 && memchr(">$\\", *after.start, 3))
		return true;
	if (take(&after, "["))
		return !is_empty(after) && (is_blank(*after.start) || is_digit(*after.start));
	return starts_with(after, "/") || starts_with(after, "..") || starts_with(after, "…");
}

/* Set frame->damage.  @stack has the lines before @line. */
void find_damage(const struct stack *stack, const struct text_line *line, struct frame *frame)
{
	const struct span before = span_of(line->text.start, frame->whole.start);
	const struct span after = span_of(frame->whole.end, line->text.end);
	const bool is_first = frame->whole.start == line->body.text.start && !line->body.indent;

	if ((size_of(after) == 1 && *after.start == '=') || (is_first && line->past->breaks_word))
		frame->damage = QUOTED_PRINTABLE;
	/* The offset is whole if a size or perf's object follows it, or if it is inside "<>". */
	if (frame->damage || !frame->has_offset || frame->size || frame->syntax == IN_PERF ||
	    ends_with(before, "<"))
		return;
	if (!is_empty(after)) {
		frame->damage = is_cut_by(after) ? CUT : WHOLE;
		return;
	}
	/* The kernel gives every frame of a stack trace its size. */
	if ((stack->had_size && stack->row == stack->previous_row + 1 &&
	     line->body.source == KERNEL_LOG) || goes_on_below(line))
		frame->damage = CUT;
}
