/* SPDX-License-Identifier: GPL-2.0 */
/* A span is a range of bytes in the input.  It may contain any bytes, and isn't NUL-terminated. */
#ifndef _JF_TOOL_TEXT_SPAN_H
#define _JF_TOOL_TEXT_SPAN_H

#include <string.h>

#include "tool/base/tool.h"

struct span {
	const char *start, *end;
};

static inline struct span span_of(const char *start, const char *end)
{
	return (struct span){ start, end };
}

static inline size_t size_of(struct span text)
{
	return text.end - text.start;
}

static inline bool is_empty(struct span text)
{
	return text.start == text.end;
}

/* Does the string @text consist of exactly the bytes of @span? */
static inline bool is_text(const char *text, struct span span)
{
	return !strncmp(text, span.start, size_of(span)) && !text[size_of(span)];
}

static inline bool starts_with(struct span text, const char *prefix)
{
	return size_of(text) >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}

static inline bool ends_with(struct span text, const char *suffix)
{
	return size_of(text) >= strlen(suffix) &&
	       !memcmp(text.end - strlen(suffix), suffix, strlen(suffix));
}

/* find_byte() and find_text() return the first match in @text, or NULL if there is none. */
static inline const char *find_byte(struct span text, char byte)
{
	return is_empty(text) ? NULL : memchr(text.start, byte, size_of(text));
}

static inline const char *find_text(struct span text, const char *wanted)
{
	return is_empty(text) ? NULL : memmem(text.start, size_of(text), wanted, strlen(wanted));
}

/*
 * take() removes @prefix from the start of @text, and take_last() removes @suffix from its end.
 * Both return false, and leave @text alone, if the string isn't there.
 */
static inline bool take(struct span *text, const char *prefix)
{
	bool found = starts_with(*text, prefix);

	text->start += found ? strlen(prefix) : 0;
	return found;
}

static inline bool take_last(struct span *text, const char *suffix)
{
	bool found = ends_with(*text, suffix);

	text->end -= found ? strlen(suffix) : 0;
	return found;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_word_byte(char c)
{
	return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '.';
}

static inline struct span trim_start(struct span text)
{
	while (!is_empty(text) && is_blank(*text.start))
		text.start++;
	return text;
}

static inline struct span trim_end(struct span text)
{
	while (!is_empty(text) && is_blank(text.end[-1]))
		text.end--;
	return text;
}

/* Remove the first line and its newline from @text, and return the line. */
static inline struct span take_line(struct span *text)
{
	const char *newline = find_byte(*text, '\n');
	const struct span line = span_of(text->start, newline ?: text->end);

	text->start = line.end + !!newline;
	return line;
}

/*
 * take_all() removes bytes from the start of @text for as long as @belongs accepts them, and
 * take_all_last() removes them from the end.  Both return the removed bytes, which may be none.
 */
static inline struct span take_all(struct span *text, bool (*belongs)(char c))
{
	const char *start = text->start;

	while (!is_empty(*text) && belongs(*text->start))
		text->start++;
	return span_of(start, text->start);
}

static inline struct span take_all_last(struct span *text, bool (*belongs)(char c))
{
	const char *end = text->end;

	while (!is_empty(*text) && belongs(text->end[-1]))
		text->end--;
	return span_of(text->end, end);
}

#endif /* _JF_TOOL_TEXT_SPAN_H */
