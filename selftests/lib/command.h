/* SPDX-License-Identifier: GPL-2.0 */
/* Running the jitframe command, which lies beside the tests. */
#ifndef _JFT_COMMAND_H
#define _JFT_COMMAND_H

#include "system.h"

/* Standard output and standard error of the last shell(). */
extern char *output;

int shell(const char *format, ...) CHECKED_FORMAT(1, 2);
bool printed(const char *format, ...) CHECKED_FORMAT(1, 2);

#define jitframe(...)	shell("./jitframe " __VA_ARGS__)

#endif /* _JFT_COMMAND_H */
