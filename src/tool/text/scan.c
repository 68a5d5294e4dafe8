// SPDX-License-Identifier: GPL-2.0
/*
 * Split the input into lines, decode any JSON strings and escapes in them, and call the scanner's
 * callback for each frame.  An escaped string may hold a whole stack trace, so decoded text is
 * scanned recursively as lines of its own.
 */
#include <stdlib.h>

#include "tool/text/escapes.h"
#include "tool/text/frames.h"
#include "tool/text/scan.h"

#define MAX_DEPTH	4	/* how many levels of nested escapes are decoded */

/* One level of the recursion. depth counts how many times the text has been decoded. */
struct level {
	struct scanner *scanner;
	struct stack *stack;
	unsigned int depth;
};

static void scan_line(const struct level *level, struct span text);

/*
 * Decode the escapes in @text and scan the resulting lines.  The callback's edits then point into
 * the decoded copy, so map them back to @text.
 */
static void scan_decoded(const struct level *level, struct span text, bool is_json)
{
	struct level inner = { level->scanner, level->stack, level->depth + 1 };
	struct edits *edits = &level->scanner->edits;
	size_t first = edits->count;
	struct decoded decoded;
	const char *end;

	if (level->depth == MAX_DEPTH || is_empty(text))
		return;
	decode(&decoded, text, is_json);
	for (text = decoded.text; (end = find_byte(text, '\n')); text.start = end + 1)
		scan_line(&inner, span_of(text.start, end));
	if (!is_empty(text))
		scan_line(&inner, text);
	for (; first < edits->count; first++) {
		edits->all[first].old = origin_of(&decoded, edits->all[first].old);
		edits->all[first].quotes += is_json;
	}
	free_decoded(&decoded);
}

/*
 * Scan @text, the contents of a quoted string in @line, as a separate stack trace with the line's
 * time.  Skip the value of a "NAME_resolved" member, which is an answer from an earlier run.
 */
static void scan_string(const struct level *level, const struct text_line *line, struct span text)
{
	struct stack stack = { .when = line->when };

	if (!ends_with(span_of(line->text.start, text.start), RESOLVED_MEMBER "\":\""))
		scan_decoded(&(struct level){ level->scanner, &stack, level->depth }, text, true);
}

/* Call the scanner's callback for each frame in @text, a part of @line that needs no decoding. */
static void scan_words(const struct level *level, struct text_line *line, struct span text)
{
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
		    size_of(frame.whole) == size_of(line->body))
			frame.syntax = IN_PROSE;
		frame.kind = kind_of(line, &frame);
		frame.input_line = level->scanner->newlines + 1;
		level->scanner->found(&frame, &level->scanner->edits);
	}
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
			scan_decoded(level, part, false);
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

/* Scan one line, which contains no newline or carriage return. */
static void scan_plain_line(const struct level *level, struct span text)
{
	bool quoted = has_strings(text);
	struct text_line line;

	if (!quoted && has_escapes(text)) {
		scan_decoded(level, text, false);
		return;
	}
	begin_line(level->stack, &line, text);
	if (quoted && line.shape != LINE_FOLDED)
		scan_quoted(level, &line, line.text, false);
	else
		scan_words(level, &line, line.text);
	end_line(level->stack, &line);
}

/*
 * Scan @text, which has no newline.  Split it at carriage returns, because a capture of a serial
 * console may end its lines with those alone.
 */
static void scan_line(const struct level *level, struct span text)
{
	const char *end;

	for (text = trim_end(text); (end = find_byte(text, '\r')); text.start = end + 1)
		scan_plain_line(level, span_of(text.start, end));
	scan_plain_line(level, text);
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

	if (!is_last)
		take_all_last(&part, is_not_separator);
	if (is_empty(part) || scanner->state == GIVEN_UP) {
		scanner->state = GIVEN_UP;
		return text.end;
	}
	scanner->state = scan_quoted(level, &(struct text_line){ part, part }, part,
				     scanner->state == IN_STRING) ? IN_STRING : IN_LONG_LINE;
	return part.end;
}

/*
 * Scan @text, and append it with the callback's edits to scanner->out.  @is_last says that no more
 * input follows.  Returns the number of bytes consumed.  An incomplete last line is not consumed:
 * the caller must pass it again, followed by more input.
 */
size_t scan(struct scanner *scanner, struct span text, bool is_last)
{
	const struct level level = { scanner, &scanner->stack };
	const char *const start = text.start;

	while (!is_empty(text)) {
		const bool fits = size_of(text) < MAX_LINE;
		struct span line = span_of(text.start, fits ? text.end : text.start + MAX_LINE);
		const char *newline = find_byte(line, '\n');
		const bool ends = newline || (fits && is_last);

		if (!ends && fits)
			break;
		line.end = newline ?: line.end;
		if (ends && scanner->state == AT_LINE)
			scan_line(&level, line);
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
