/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_DOCTOR_H
#define _JF_DOCTOR_H

#include "tool/base/tool.h"

/* Only a problem changes the exit status. */
enum level { LEVEL_OK, LEVEL_NOTE, LEVEL_PROBLEM };

void report(enum level level, const char *check, const char *format, ...) CHECKED_FORMAT(3);

/* Report on whether the running kernel has what the module needs. */
void check_kernel(void);

#endif /* _JF_DOCTOR_H */
