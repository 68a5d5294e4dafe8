// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdlib.h>

#include "tool/base/buffer.h"

/* Make room for @more bytes, and a terminator. */
void buffer_reserve(struct buffer *buffer, size_t more)
{
	if (more < buffer->room - buffer->size)
		return;
	buffer->room = 2 * buffer->size + more + 1;
	buffer->data = checked(realloc(buffer->data, buffer->room));
}

char *buffer_string(struct buffer *buffer)
{
	buffer_reserve(buffer, 0);
	buffer->data[buffer->size] = '\0';
	return buffer->data;
}

/* printf() would take as long as all the rest of resolving a frame. */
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

/* As put_name() does. */
void add_name(struct buffer *buffer, const char *name, const char *also_escaped)
{
	const char *at;

	if (!*name)
		name = "-";
	for (at = name; *at; at++) {
		unsigned char c = *at;

		/* Only punctuation is ever asked for. */
		if (c > ' ' && c <= '~' && c != '\\' &&
		    (c >= 'A' || (c >= '0' && c <= '9') || !strchr(also_escaped, c)))
			continue;
		add_bytes(buffer, name, at - name);
		add_format(buffer, "\\%03o", c);
		name = at + 1;
	}
	add_bytes(buffer, name, at - name);
}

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
