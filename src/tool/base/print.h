/* SPDX-License-Identifier: GPL-2.0 */
/* Output in which a string that somebody else chose can't act as anything but text. */
#ifndef _JF_TOOL_BASE_PRINT_H
#define _JF_TOOL_BASE_PRINT_H

#include <inttypes.h>

#include "tool/base/tool.h"

/* For printf(): seconds and nanoseconds. */
#define TIME_FORMAT	"%" PRIu64 ".%09" PRIu64

/* Bytes outside printable ASCII become \ooo.  In a name, so do the space and the backslash. */
void put_text(FILE *file, const char *text);
void put_name(FILE *file, const char *name);
char *unescape(char *name);

/* JSON on standard output.  @key is NULL outside an object; NULL and 0 become null. */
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
