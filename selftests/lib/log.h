/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the messages that the kernel logs during one part of a test. */
#ifndef _JFT_LOG_H
#define _JFT_LOG_H

#include "util.h"

void log_mark(void);
char *log_since_mark(void);

#endif /* _JFT_LOG_H */
