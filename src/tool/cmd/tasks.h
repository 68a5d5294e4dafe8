/* SPDX-License-Identifier: GPL-2.0 */
/* The part of doctor that says which tasks hold up a live patch, why, and what to do. */
#ifndef _JF_TOOL_CMD_TASKS_H
#define _JF_TOOL_CMD_TASKS_H

#include "tool/input/faults.h"
#include "tool/input/patches.h"
#include "tool/input/threads.h"

/* @planned is NULL if no patch was named.  The others are NULL if the module can't give them. */
void check_tasks(const struct patch *planned, const struct threads *threads,
		 const struct dispute *disputes);

#endif /* _JF_TOOL_CMD_TASKS_H */
