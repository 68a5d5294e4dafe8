/* SPDX-License-Identifier: GPL-2.0 */
/* Running shell commands, and the jitframe command, which must be in the current directory. */
#ifndef _JFT_COMMAND_H
#define _JFT_COMMAND_H

#include "system.h"

/* Standard output and standard error of the last shell(). */
extern char *output;

int shell(const char *format, ...) CHECKED_FORMAT(1, 2);
bool printed(const char *format, ...) CHECKED_FORMAT(1, 2);

#define jitframe(...)	shell("./jitframe " __VA_ARGS__)

#endif /* _JFT_COMMAND_H */
