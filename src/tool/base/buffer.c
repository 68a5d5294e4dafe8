// SPDX-License-Identifier: GPL-2.0
/* Append text, numbers and escaped names to a struct buffer. */
#include <stdarg.h>
#include <stdlib.h>

#include "tool/base/buffer.h"

/* Make room in @buffer for @more bytes and a terminating NUL. */
void buffer_reserve(struct buffer *buffer, size_t more)
{
	if (more < buffer->room - buffer->size)
		return;
	buffer->room = 2 * buffer->size + more + 1;
	buffer->data = checked(realloc(buffer->data, buffer->room));
}

/* Terminate @buffer's text with a NUL and return it.  The next append may move the text. */
char *buffer_string(struct buffer *buffer)
{
	buffer_reserve(buffer, 0);
	buffer->data[buffer->size] = '\0';
	return buffer->data;
}

/*
 * Append @value in @base, which is 10 or 16.  This avoids printf(), which would take as long as all
 * the rest of resolving a frame.
 */
void add_number(struct buffer *buffer, uint64_t value, unsigned int base)
{
	char digits[20], *first = digits + sizeof(digits);

	do
		*--first = "0123456789abcdef"[value % base];
	while (value /= base);
	add_bytes(buffer, first, digits + sizeof(digits) - first);
}

void add_format(struct buffer *buffer, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_list(format, args);
	va_end(args);
	add_text(buffer, text);
	free(text);
}

/*
 * Append @name with the escapes that put_name() prints, or "-" if @name is empty.  The characters
 * in @also_escaped are escaped too.
 */
void add_name(struct buffer *buffer, const char *name, const char *also_escaped)
{
	const char *at;

	if (!*name)
		name = "-";
	for (at = name; *at; at++) {
		unsigned char c = *at;

		/*
		 * @also_escaped holds only punctuation that sorts before 'A', so letters and digits
		 * can skip the strchr().
		 */
		if (c > ' ' && c <= '~' && c != '\\' &&
		    (c >= 'A' || (c >= '0' && c <= '9') || !strchr(also_escaped, c)))
			continue;
		add_bytes(buffer, name, at - name);
		add_format(buffer, "\\%03o", c);
		name = at + 1;
	}
	add_bytes(buffer, name, at - name);
}

/* Append the @size bytes at @text, escaped for use inside a JSON string. */
void add_json_escaped(struct buffer *buffer, const char *text, size_t size)
{
	for (; size; text++, size--) {
		if (*text == '"' || *text == '\\')
			add_text(buffer, "\\");
		if ((unsigned char)*text < ' ')
			add_format(buffer, "\\u%04x", *text);
		else
			add_bytes(buffer, text, 1);
	}
}
