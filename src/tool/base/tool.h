/* SPDX-License-Identifier: GPL-2.0 */
/* The command's options and exit codes, and what all its parts use. */
#ifndef _JF_TOOL_H
#define _JF_TOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define CHECKED_FORMAT(at)	__attribute((format(printf, at, (at) + 1)))
#define NSEC_PER_SEC		UINT64_C(1000000000)

enum status {
	STATUS_OK,
	STATUS_NO,		/* nothing was found, or doctor found a problem */
	STATUS_USAGE,
	STATUS_FAILED,		/* something couldn't be read or written */
	STATUS_NOT_LOADED,
};

struct options {
	bool json;
	const char *from;	/* an export or a directory; NULL for the running kernel */
	bool has_time;
	uint64_t time;		/* nanoseconds of CLOCK_MONOTONIC */
};

extern struct options options;

/* The commands take their arguments as a list that ends in NULL. */
enum status do_list(char **args);
enum status do_show(char **args);
enum status do_resolve(char **args);
enum status do_export(char **args);
enum status do_doctor(char **args);

_Noreturn void fail(enum status status, const char *format, ...) CHECKED_FORMAT(2);
void warn(const char *format, ...) CHECKED_FORMAT(1);

/* These end the program when memory runs out. */
void *checked(void *memory);
void *zalloc(size_t count, size_t size);
char *format_text(const char *format, ...) CHECKED_FORMAT(1);
void *grow(void *array, size_t count, size_t size);

/* Add an element to an array whose length is @count, and give its address. */
#define append(array, count) \
	((array) = grow(array, count, sizeof(*(array))), &(array)[(count)++])

char *read_text(const char *path);
long read_number(const char *path, long otherwise);
bool parse_time(const char *text, uint64_t *time);
size_t split(char *line, char **fields, size_t max);

#endif /* _JF_TOOL_H */
