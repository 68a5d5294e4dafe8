/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_DEBUGFS_EXAMINE_H
#define _JF_DEBUGFS_EXAMINE_H

#include "abi/names.h"

struct task_struct;

/* Why a task would hold up a live patch. */
struct jf_blocker {
	enum jf_blocked reason;
	unsigned long ip;	/* the frame to blame, or 0 */
};

void jf_examine_task(struct task_struct *task, struct jf_blocker *blocker);

#endif /* _JF_DEBUGFS_EXAMINE_H */
