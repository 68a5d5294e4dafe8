/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A text buffer that grows as needed.  A zeroed struct buffer is empty.  The text has no
 * terminating NUL until buffer_string() adds one.
 */
#ifndef _JF_TOOL_BASE_BUFFER_H
#define _JF_TOOL_BASE_BUFFER_H

#include <string.h>

#include "tool/base/util.h"

struct buffer {
	char *data;
	size_t size, room;
};

void buffer_reserve(struct buffer *buffer, size_t more);
void add_number(struct buffer *buffer, uint64_t value, unsigned int base);
void add_format(struct buffer *buffer, const char *format, ...) CHECKED_FORMAT(2);
void add_name(struct buffer *buffer, const char *name, const char *also_escaped);
void add_json_escaped(struct buffer *buffer, const char *text, size_t size);
char *buffer_string(struct buffer *buffer);

static inline void add_bytes(struct buffer *buffer, const char *bytes, size_t size)
{
	if (size >= buffer->room - buffer->size)
		buffer_reserve(buffer, size);
	if (size)
		memcpy(buffer->data + buffer->size, bytes, size);
	buffer->size += size;
}

static inline void add_text(struct buffer *buffer, const char *text)
{
	add_bytes(buffer, text, strlen(text));
}

#endif /* _JF_TOOL_BASE_BUFFER_H */
