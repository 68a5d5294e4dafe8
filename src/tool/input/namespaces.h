/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cope with running in a container: a PID namespace hides tasks, and a time namespace shifts
 * clocks.
 */
#ifndef _JF_TOOL_INPUT_NAMESPACES_H
#define _JF_TOOL_INPUT_NAMESPACES_H

#include "tool/base/util.h"

char *confining_pid_namespace(void);
uint64_t kernel_monotonic_time(void);
uint64_t kernel_boot_time(void);

#endif /* _JF_TOOL_INPUT_NAMESPACES_H */
