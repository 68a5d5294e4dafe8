/* SPDX-License-Identifier: GPL-2.0 */
/* The part of doctor that says which tasks hold up a live patch, why, and what to do. */
#ifndef _JF_TOOL_CMD_TASKS_H
#define _JF_TOOL_CMD_TASKS_H

#include "tool/input/faults.h"
#include "tool/input/patches.h"

/* Any of these is NULL if there is none to be had. */
void check_tasks(const struct patch *planned, const struct blocker *blockers,
		 const struct dispute *disputes);

#endif /* _JF_TOOL_CMD_TASKS_H */
