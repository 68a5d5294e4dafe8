// SPDX-License-Identifier: GPL-2.0
/*
 * Recognize a frame of which only one half is on its line.  If "name+0x2c/0x47" is cut after the
 * "2", what is left is a valid frame, but one at another offset and with another source line.
 */
#include "tool/text/halves.h"

/* An offset that is wrapped onto the next line has at most this many bytes there. */
#define MAX_REMAINDER	5

/*
 * Does @rest look like the second half of an offset?  Returns CUT if a size follows, as in
 * "c/0x47".  A short number alone may also be something else, such as bcc's count, and gives
 * MAY_BE_CUT.
 */
static enum damage damage_by_remainder(struct span rest)
{
	struct span digits = take_all(&rest, is_word_byte);

	if (starts_with(rest, "/0") && size_of(digits) <= MAX_REMAINDER)
		return CUT;
	take(&digits, "x");
	if (size_of(digits) > MAX_REMAINDER || !parse_hex(digits, &(uint64_t){ 0 }))
		return WHOLE;
	/* What may follow a frame: perf's object, a module, or the rest of a folded stack. */
	if (take(&rest, " ") && is_empty(take_all(&rest, is_digit)))
		return starts_with(rest, "(") || (starts_with(rest, "[") && !find_byte(rest, ':')) ?
		       MAY_BE_CUT : WHOLE;
	return is_empty(rest) || starts_with(rest, "/") || starts_with(rest, ";") ? MAY_BE_CUT :
										    WHOLE;
}

/*
 * Return the damage that @after shows, which directly follows an offset.  Pagers and editors end a
 * line that doesn't fit with a mark.  On a console, another CPU's message may start in mid-line.
 */
static enum damage damage_by_mark(struct span after)
{
	if ((size_of(after) == 1 && memchr(">$\\/", *after.start, 4)) || starts_with(after, "/0") ||
	    (take(&after, " ") && damage_by_remainder(after) == CUT))
		return CUT;
	if (take(&after, "["))
		return !is_empty(after) && (is_blank(*after.start) || is_digit(*after.start)) ?
		       MAY_BE_CUT : WHOLE;
	/* In UTF-8, 0xe2 is the first byte of an ellipsis and of a terminal's border. */
	return starts_with(after, "..") || starts_with(after, "<") || starts_with(after, "\xe2") ?
	       MAY_BE_CUT : WHOLE;
}

/*
 * Return true if the kernel printed @frame.  The kernel always appends the size, as in "/0x47", so
 * such a frame without a size has been cut.
 */
static bool had_a_size(const struct stack *stack, const struct text_line *line,
		       const struct frame *frame)
{
	return ends_with(span_of(line->text.start, frame->whole.start), "RIP: 0010:") ||
	       comes_after(line, frame->whole.start, "pc:") ||
	       (stack->had_size && stack->line_number == stack->previous_line + 1 &&
		line->body.source == KERNEL_LOG);
}

/* Return whether part of @frame may be missing.  @stack has the lines before @line. */
enum damage damage_of(const struct stack *stack, const struct text_line *line,
		      const struct frame *frame)
{
	const struct span after = span_of(frame->whole.end, line->text.end);
	const bool is_first = frame->whole.start == line->body.text.start && !line->body.indent;
	enum damage damage = WHOLE;

	if ((size_of(after) == 1 && *after.start == '=') || (is_first && line->past->breaks_word))
		return QUOTED_PRINTABLE;
	/* The offset is whole if a size or perf's object follows it, or if it is inside "<>". */
	if (!frame->has_offset || frame->size || frame->syntax == IN_PERF ||
	    ends_with(span_of(line->text.start, frame->whole.start), "<"))
		return WHOLE;
	if (is_empty(after)) {
		const struct text_line next = line_after(line);

		if (!next.body.indent && next.body.source != KERNEL_LOG)
			damage = damage_by_remainder(next.body.text);
	} else {
		damage = damage_by_mark(after);
	}
	return !damage && had_a_size(stack, line, frame) ? MAY_BE_CUT : damage;
}
