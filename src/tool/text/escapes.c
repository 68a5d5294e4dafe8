// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "tool/base/util.h"
#include "tool/text/escapes.h"
#include "tool/text/tokens.h"

#define NO_ESCAPE	-1
#define NO_BYTE		-2

/* The first one that no backslash escapes, or NULL. */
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

static int take_hex_byte(struct span *text, const char *prefix, size_t digits)
{
	struct span rest = *text;
	uint64_t value;

	if (!take(&rest, prefix) || size_of(rest) < digits ||
	    !parse_hex(span_of(rest.start, rest.start + digits), &value))
		return NO_ESCAPE;
	text->start = rest.start + digits;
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

static bool is_parameter(char c)
{
	return c >= ' ' && c < '@';
}

/* Outside a string only line breaks and tabs matter: as syslog, /dev/kmsg or a repr() has them. */
static int take_other_escape(struct span *text)
{
	if (take(text, "\033[") || take(text, "#033[")) {
		take_all(text, is_parameter);
		/* A quote may be among these, but not in valid JSON. */
		text->start += !is_empty(*text);
		return NO_BYTE;
	}
	if (take(text, "#012") || take(text, "\\n") || take(text, "\\x0a"))
		return '\n';
	if (take(text, "#011") || take(text, "\\t") || take(text, "\\x09"))
		return '\t';
	return take(text, "#015") || take(text, "\\r") ? '\r' : NO_ESCAPE;
}

/* Of the kind that stands outside a string. */
bool has_escapes(struct span text)
{
	const char *first;

	for (first = "\033#\\"; *first; first++) {
		struct span rest = text;

		for (; (rest.start = find_byte(rest, *first)); rest.start++)
			if (take_other_escape(&rest) != NO_ESCAPE)
				return true;
	}
	return false;
}

/* @text is the inside of a string if @is_json. */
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

/* An empty @part is the place just after the byte before it. */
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
