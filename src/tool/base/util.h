/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for reporting errors, allocating memory, and reading and parsing small files. */
#ifndef _JF_TOOL_BASE_UTIL_H
#define _JF_TOOL_BASE_UTIL_H

#include <stdarg.h>

#include "tool/base/tool.h"

_Noreturn void fail(enum status status, const char *format, ...) CHECKED_FORMAT(2);
void warn(const char *format, ...) CHECKED_FORMAT(1);
void flush_output(void);

/* These end the program when memory runs out. */
void *checked(void *memory);
void *zalloc(size_t count, size_t size);
char *format_list(const char *format, va_list args);
char *format_text(const char *format, ...) CHECKED_FORMAT(1);
void *grow(void *array, size_t count, size_t size);

/* Append a zeroed element to @array, increment its length @count, and return the new element. */
#define append(array, count) \
	((array) = grow(array, count, sizeof(*(array))), &(array)[(count)++])

/*
 * Binary search in a sorted array of @count elements.  @condition is an expression in the variable
 * that @index names; it must be true for the first elements and false for the rest.  Returns the
 * number of elements for which it is true.
 */
#define count_leading(index, count, condition)				\
({									\
	size_t low_ = 0, high_ = (count), index;			\
									\
	while (low_ < high_) {						\
		index = (low_ + high_) / 2;				\
		if (condition)						\
			low_ = index + 1;				\
		else							\
			high_ = index;					\
	}								\
	low_;								\
})

bool is_ready(int fd, short event, int timeout);
bool write_all(int fd, const char *bytes, size_t size);
char *read_text(const char *path);
long read_number(const char *path, long otherwise);
uint64_t monotonic_time(void);
bool parse_time(const char *text, uint64_t *time);
size_t split(char *line, char **fields, size_t max);

#endif /* _JF_TOOL_BASE_UTIL_H */
