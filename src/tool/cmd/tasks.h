/* SPDX-License-Identifier: GPL-2.0 */
/* The part of doctor that says which tasks hold up a live patch, why, and what to do. */
#ifndef _JF_TOOL_CMD_TASKS_H
#define _JF_TOOL_CMD_TASKS_H

#include "tool/input/faults.h"
#include "tool/input/patches.h"
#include "tool/input/threads.h"

/*
 * @planned is the patch named on the command line, or NULL.  @threads is NULL if the module can't
 * walk the tasks' stacks, and /proc is then read instead.  @disputes is NULL if the module isn't
 * loaded.
 */
void check_tasks(const struct patch *planned, const struct threads *threads,
		 const struct dispute *disputes);

#endif /* _JF_TOOL_CMD_TASKS_H */
