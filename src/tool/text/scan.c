// SPDX-License-Identifier: GPL-2.0
/*
 * Split the input into lines, decode any JSON strings and escapes in them, and call the scanner's
 * callback for each frame.  An escaped string may hold a whole stack trace, so decoded text is
 * scanned recursively as lines of its own.
 */
#include <stdlib.h>

#include "tool/text/escapes.h"
#include "tool/text/frames.h"
#include "tool/text/halves.h"
#include "tool/text/scan.h"
#include "tool/text/times.h"

#define MAX_DEPTH	4	/* how many levels of nested escapes are decoded */

/* One level of the recursion. */
struct level {
	struct scanner *scanner;
	struct past *past;
	struct stacks *stacks;
	unsigned int depth;	/* how many times the text has been decoded */
	bool is_part_of_line;	/* the text is a string that shares the stack of its line */
	/* scan() has found no escape in its whole input, so single lines need no has_escapes(). */
	bool lacks_escapes;
};

static void scan_line(const struct level *level, struct span text, struct span ahead);

/* Return the first BYTES_AHEAD of @rest or, if @rest is empty, return @beyond. */
static struct span ahead_in(struct span rest, struct span beyond)
{
	if (size_of(rest) > BYTES_AHEAD)
		rest.end = rest.start + BYTES_AHEAD;
	return is_empty(rest) ? beyond : rest;
}

/*
 * Decode the escapes in @text and scan the resulting lines, which @ahead follows.  The callback's
 * edits then point into the decoded copy, so map them back to @text.
 *
 * A JSON string of several lines is a stack trace of its own.  A string of one line may be one line
 * of a stack trace, as in "journalctl -o json", so it continues the stack of the strings before it.
 */
static void scan_decoded(const struct level *level, struct span text, struct span ahead,
			 bool is_json)
{
	struct edits *edits = &level->scanner->edits;
	struct level inner = *level;
	size_t first = edits->count;
	struct decoded decoded;
	struct stacks own_stacks;

	if (level->depth == MAX_DEPTH || is_empty(text))
		return;
	decode(&decoded, text, is_json);
	text = decoded.text;
	inner.depth++;
	inner.lacks_escapes = false;
	inner.is_part_of_line |= is_json;
	if (inner.is_part_of_line && size_of(text) > 1 &&
	    find_byte(span_of(text.start, text.end - 1), '\n')) {
		own_stacks = (struct stacks){};
		inner.stacks = &own_stacks;
		inner.is_part_of_line = false;
		ahead.end = ahead.start;
	}
	while (!is_empty(text)) {
		const struct span line = take_line(&text);

		scan_line(&inner, line, ahead_in(text, ahead));
	}
	for (; first < edits->count; first++) {
		edits->all[first].old = origin_of(&decoded, edits->all[first].old);
		edits->all[first].quotes += is_json;
	}
	free_decoded(&decoded);
}

/*
 * Scan @text, the contents of a quoted string in @line, which gives the string its time.  Skip the
 * value of a "NAME_resolved" member, which is an answer from an earlier run.
 */
static void scan_string(const struct level *level, const struct text_line *line, struct span text)
{
	struct past past = { .when = line->when };
	struct level inner = *level;

	inner.past = &past;
	if (!ends_with(span_of(line->text.start, text.start), RESOLVED_MEMBER "\":\""))
		scan_decoded(&inner, text, line->ahead, true);
}

/* Return the start of @ahead, up to the end of its first LINES_AHEAD lines. */
static struct span next_lines(struct span ahead)
{
	struct span rest = ahead;
	unsigned int count;

	for (count = 0; count < LINES_AHEAD; count++)
		take_line(&rest);
	return span_of(ahead.start, rest.start);
}

/*
 * Set frame->damage, frame->kind and frame->lacks_context.
 *
 * In a stack with its outermost frame first, kind_of() learns that @frame was interrupted from
 * entry code, such as "el1h_64_sync", on the next line.  That line hasn't been decoded yet, so a
 * terminal's color or Markdown's backslashes would hide the name.  damage_of() also reads the next
 * line.  So point line->ahead at a decoded copy of the next lines during both calls.
 */
static void judge_frame(const struct level *level, struct stack *stack, struct text_line *line,
			struct frame *frame)
{
	const struct span ahead = line->ahead;
	struct decoded decoded = {};

	if (!level->lacks_escapes && has_escapes(next_lines(ahead))) {
		decode(&decoded, next_lines(ahead), false);
		line->ahead = decoded.text;
	}
	frame->damage = damage_of(stack, line, frame);
	frame->kind = kind_of(stack, line, frame);
	frame->lacks_context = starts_excerpt(stack, line);
	line->ahead = ahead;
	free_decoded(&decoded);
}

/* Call the scanner's callback for each frame in @text, a part of @line that needs no decoding. */
static void scan_words(const struct level *level, struct text_line *line, struct span text)
{
	struct stack *stack = stack_of_line(level->stacks, line);
	struct frame frame;

	while (!is_empty(text)) {
		if (!is_word_byte(*text.start)) {
			text.start++;
			continue;
		}
		if (!take_frame(line, &text, &frame))
			continue;
		/* A number that is alone in a string is quoted already, so just append to it. */
		if (frame.syntax == IN_JSON_VALUE && level->depth &&
		    size_of(frame.whole) == size_of(trim_start(line->text)))
			frame.syntax = IN_PROSE;
		judge_frame(level, stack, line, &frame);
		frame.input_line = level->scanner->newlines + 1;
		if (!frame.has_answer)
			level->scanner->found(&frame, &level->scanner->edits);
	}
}

/* Scan @text, a part of @line that has escapes and lies between its quoted strings. */
static void scan_escaped_part(const struct level *level, const struct text_line *line,
			      struct span text)
{
	struct past past = { .when = line->when };
	struct level inner = *level;

	inner.past = &past;
	inner.is_part_of_line = true;
	scan_decoded(&inner, text, line->ahead, false);
}

/*
 * Scan @text, alternating between quoted strings and the text around them.  @inside says whether
 * @text starts inside a string.  Returns whether it ends inside one.
 */
static bool scan_quoted(const struct level *level, struct text_line *line, struct span text,
			bool inside)
{
	for (;; inside = !inside) {
		const char *quote = find_quote(text);
		const struct span part = span_of(text.start, quote ?: text.end);

		if (inside)
			scan_string(level, line, part);
		else if (has_escapes(part))
			scan_escaped_part(level, line, part);
		else
			scan_words(level, line, part);
		if (!quote)
			return inside;
		text.start = quote + 1;
	}
}

/*
 * Could the quotes in the line @text delimit JSON strings?  A JSON string can't span lines, so a
 * line of JSON always has an even number of quotes.
 */
static bool has_strings(struct span text)
{
	size_t quotes;

	for (quotes = 0; (text.start = find_quote(text)); text.start++)
		quotes++;
	return quotes && quotes % 2 == 0;
}

/* Scan one line, which contains no newline or carriage return, and which @ahead follows. */
static void scan_plain_line(const struct level *level, struct span text, struct span ahead)
{
	bool quoted = has_strings(text);
	struct text_line line;

	if (!quoted && !level->lacks_escapes && has_escapes(text)) {
		scan_decoded(level, text, ahead, false);
		return;
	}
	begin_line(level->past, &line, text, ahead);
	stack_of_line(level->stacks, &line)->line_number +=
		!level->is_part_of_line && !line.is_displaced;
	if (quoted && line.shape != LINE_FOLDED)
		scan_quoted(level, &line, line.text, false);
	else
		scan_words(level, &line, line.text);
	/* If the line is JSON, its strings have already been added to the stack. */
	if (!quoted || !memchr("{[\"", *line.body.text.start, 3))
		add_line_to_stack(stack_of_line(level->stacks, &line), &line);
	end_line(level->past, &line);
}

/*
 * Scan @text, which has no newline.  Split it at carriage returns, because a capture of a serial
 * console may end its lines with those alone.
 */
static void scan_line(const struct level *level, struct span text, struct span ahead)
{
	const char *end;

	for (text = trim_end(text); (end = find_byte(text, '\r')); text.start = end + 1)
		scan_plain_line(level, span_of(text.start, end),
				ahead_in(span_of(end + 1, text.end), ahead));
	scan_plain_line(level, text, ahead);
}

static bool is_not_separator(char c)
{
	return !is_blank(c) && c != ',' && c != ';';
}

/*
 * Scan @text, which is part of a line longer than MAX_LINE, and return the end of what was
 * consumed.  Unless @is_last, stop at the last separator, so that no word is cut in two.  If there
 * is no separator, give up: the rest of the line is copied unchanged.
 */
static const char *scan_part(const struct level *level, struct span text, bool is_last)
{
	struct scanner *scanner = level->scanner;
	struct span part = text;
	struct text_line line;

	if (!is_last)
		take_all_last(&part, is_not_separator);
	if (is_empty(part) || scanner->state == GIVEN_UP) {
		scanner->state = GIVEN_UP;
		return text.end;
	}
	line = (struct text_line){ part, span_of(part.end, part.end), { part, part }, level->past };
	scanner->state = scan_quoted(level, &line, part, scanner->state == IN_STRING) ?
			 IN_STRING : IN_LONG_LINE;
	return part.end;
}

/* Is @rest, which follows @line, all of the text that can affect the frames of @line? */
static bool sees_far_enough(struct span line, struct span rest)
{
	unsigned int count;

	if (size_of(rest) >= BYTES_AHEAD)
		return true;
	for (count = 0; count < LINES_AHEAD && (rest.start = find_byte(rest, '\n')); rest.start++)
		count++;
	return count == LINES_AHEAD && !find_text(line, JOURNAL_MESSAGE);
}

/*
 * Scan @text, and append it with the callback's edits to scanner->out.  Returns the number of bytes
 * consumed.  The caller must pass the other bytes again, followed by more input.  @supply says
 * which bytes those are.
 */
size_t scan(struct scanner *scanner, struct span text, enum supply supply)
{
	const struct level level = {
		scanner, &scanner->past, &scanner->stacks, .lacks_escapes = !has_escapes(text),
	};
	const char *const start = text.start;

	while (!is_empty(text)) {
		const bool fits = size_of(text) < MAX_LINE;
		struct span line = span_of(text.start, fits ? text.end : text.start + MAX_LINE);
		const char *newline = find_byte(line, '\n');
		const bool ends = newline || (fits && supply == INPUT_ENDS);
		struct span rest;

		line.end = newline ?: line.end;
		rest = span_of(line.end + !!newline, text.end);
		if ((!ends && fits) ||
		    (newline && supply == INPUT_FLOWS && !sees_far_enough(line, rest)))
			break;
		if (ends && scanner->state == AT_LINE)
			scan_line(&level, line, ahead_in(rest, rest));
		else
			line.end = scan_part(&level, line, ends);
		if (newline) {
			line.end++;
			scanner->newlines++;
			scanner->state = AT_LINE;
		}
		apply_edits(&scanner->edits, line, &scanner->out);
		text.start = line.end;
	}
	return text.start - start;
}

void free_scanner(struct scanner *scanner)
{
	free(scanner->out.data);
	free(scanner->edits.all);
	free(scanner->edits.texts.data);
}
