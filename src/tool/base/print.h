/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Safe output.  Other users choose the names of programs and tasks, so these functions escape every
 * byte that a terminal or a parser could take for a control character or for syntax.
 */
#ifndef _JF_TOOL_BASE_PRINT_H
#define _JF_TOOL_BASE_PRINT_H

#include <inttypes.h>

#include "tool/base/tool.h"

/* A printf() format for a time.  It takes two arguments: the seconds and the nanoseconds. */
#define TIME_FORMAT	"%" PRIu64 ".%09" PRIu64

/*
 * put_text() and put_name() print each byte outside printable ASCII as a backslash and three octal
 * digits.  put_name() also escapes spaces and backslashes, so that a name is always one field, and
 * prints "-" for a NULL or empty name.
 */
void put_text(FILE *file, const char *text);
void put_name(FILE *file, const char *name);
char *unescape(char *name);

/*
 * Print JSON on standard output.  @key is the member's name inside an object, and NULL elsewhere.
 * A NULL string, and an id, address or time of 0, are printed as null.
 */
void json_open(const char *key, char bracket);
void json_close(char bracket);
bool json_is_open(void);
void json_string(const char *key, const char *value);
void json_number(const char *key, int64_t value);
void json_bool(const char *key, bool value);
void json_id(const char *key, uint32_t id);
void json_address(const char *key, uint64_t address);
void json_time(const char *key, uint64_t time);

#endif /* _JF_TOOL_BASE_PRINT_H */
