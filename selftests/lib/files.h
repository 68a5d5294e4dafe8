/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing small files, such as those of /proc, sysfs, debugfs and tracefs. */
#ifndef _JFT_FILES_H
#define _JFT_FILES_H

#include "util.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define TRACEFS		"/sys/kernel/tracing/"

char *read_all(int fd);
char *read_file(const char *path);
long read_number(const char *path);
int try_write(const char *path, const char *format, ...) CHECKED_FORMAT(2, 3);
#define write_file(...)	must(try_write(__VA_ARGS__) == 0)
long swap_number(const char *path, long value);

#endif /* _JFT_FILES_H */
