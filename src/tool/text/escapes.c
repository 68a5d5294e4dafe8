// SPDX-License-Identifier: GPL-2.0
/*
 * Decode the escapes that JSON, syslog, Markdown and terminal colors add to a stack trace, so that
 * the scanner sees the original lines.  Each decoded byte remembers its position in the input, so
 * that edits can be mapped back.
 */
#include <stdlib.h>

#include "tool/base/util.h"
#include "tool/text/escapes.h"
#include "tool/text/tokens.h"

/* The take_*_escape() functions return the decoded byte, or one of these values. */
#define NO_ESCAPE	-1	/* the text doesn't start with an escape */
#define NO_BYTE		-2	/* the escape, such as a color, stands for no byte */

/* Return the first double quote in @text that no backslash escapes, or NULL if there is none. */
const char *find_quote(struct span text)
{
	const char *quote, *first;

	while ((quote = find_byte(text, '"'))) {
		for (first = quote; first > text.start && first[-1] == '\\'; first--)
			continue;
		if ((quote - first) % 2 == 0)
			return quote;
		text.start = quote + 1;
	}
	return NULL;
}

/*
 * Consume @prefix and @digits hexadecimal digits.  A no-break space is decoded as a space, and any
 * other character above '~' as '?'.
 */
static int take_hex_byte(struct span *text, const char *prefix, size_t digits)
{
	struct span rest = *text;
	uint64_t value;

	if (!take(&rest, prefix) || size_of(rest) < digits ||
	    !parse_hex(span_of(rest.start, rest.start + digits), &value))
		return NO_ESCAPE;
	text->start = rest.start + digits;
	if (value == 0xa0)
		return ' ';
	return value > '~' ? '?' : (int)value;
}

static int take_json_escape(struct span *text)
{
	static const char letters[] = "nrtbf\"\\/", bytes[] = "\n\r\t\b\f\"\\/";
	const char *letter;

	if (size_of(*text) < 2 || *text->start != '\\')
		return NO_ESCAPE;
	letter = memchr(letters, text->start[1], strlen(letters));
	if (!letter)
		return take_hex_byte(text, "\\u", 4);
	text->start += 2;
	return bytes[letter - letters];
}

/* Consume a backslash and the punctuation that it escapes in Markdown, as in "bpf\_prog". */
static int take_markdown_escape(struct span *text)
{
	static const char marks[] = "_*#+-.()[]<>";

	if (size_of(*text) < 2 || *text->start != '\\' ||
	    !memchr(marks, text->start[1], strlen(marks)))
		return NO_ESCAPE;
	text->start += 2;
	return text->start[-1];
}

/* Can @c come between the "ESC [" and the final letter of a terminal's control sequence? */
static bool is_parameter(char c)
{
	return c >= ' ' && c < '@';
}

/*
 * Consume an escape of the kinds found outside JSON strings.  Terminal control sequences are
 * dropped.  Of the rest, only line breaks and tabs affect the scanner, as written by syslog (#012),
 * /dev/kmsg (\x0a), less (^M) or Python's repr() (\n).  So do the no-break spaces with which mail
 * clients and web pages keep indentation: in UTF-8, in Latin-1, or in quoted-printable.  An
 * editor that saves Markdown puts backslashes inside names and time stamps, which
 * take_markdown_escape() removes.
 */
static int take_other_escape(struct span *text)
{
	if (take(text, "\033[") || take(text, "#033[")) {
		take_all(text, is_parameter);
		/*
		 * Skip the final letter.  The skipped bytes could include a double quote, but valid
		 * JSON has no such sequence outside a string.
		 */
		text->start += !is_empty(*text);
		return NO_BYTE;
	}
	if (take(text, "#012") || take(text, "\\n") || take(text, "\\x0a"))
		return '\n';
	if (take(text, "#011") || take(text, "\\t") || take(text, "\\x09"))
		return '\t';
	if (take(text, "\xc2\xa0") || take(text, "\xa0") || take(text, "=C2=A0") ||
	    take(text, "=A0"))
		return ' ';
	if (take(text, "#015") || take(text, "^M") || take(text, "\\r"))
		return '\r';
	return take_markdown_escape(text);
}

/* Does @text contain any escape that take_other_escape() decodes? */
bool has_escapes(struct span text)
{
	const char *first;

	for (first = "\033#\\\xa0=^"; *first; first++) {
		struct span rest = text;

		for (; (rest.start = find_byte(rest, *first)); rest.start++)
			if (take_other_escape(&rest) != NO_ESCAPE)
				return true;
	}
	return false;
}

/*
 * Decode @text into @decoded, which the caller must pass to free_decoded().  If @is_json, @text is
 * the contents of a JSON string, without the quotes.  Otherwise take_other_escape() is used.
 */
void decode(struct decoded *decoded, struct span text, bool is_json)
{
	char *bytes = zalloc(size_of(text), 1);
	size_t count = 0;

	decoded->original = text.start;
	decoded->origins = zalloc(size_of(text), sizeof(*decoded->origins));
	while (!is_empty(text)) {
		const char *start = text.start;
		int byte = is_json ? take_json_escape(&text) : take_other_escape(&text);

		if (byte == NO_BYTE)
			continue;
		bytes[count] = byte == NO_ESCAPE ? *text.start++ : byte;
		decoded->origins[count++] = (struct origin){
			start - decoded->original, text.start - decoded->original
		};
	}
	decoded->text = span_of(bytes, bytes + count);
}

/*
 * Map @part, a span of decoded->text, back to the input.  An empty @part, which is the position of
 * an insertion, maps to just after the origin of the preceding byte.
 */
struct span origin_of(const struct decoded *decoded, struct span part)
{
	size_t first = part.start - decoded->text.start, end = part.end - decoded->text.start;
	const char *after = decoded->original + (end ? decoded->origins[end - 1].end : 0);

	return span_of(first < end ? decoded->original + decoded->origins[first].start : after,
		       after);
}

void free_decoded(struct decoded *decoded)
{
	free((void *)decoded->text.start);
	free(decoded->origins);
}
