/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_DEBUGFS_EXAMINE_H
#define _JF_DEBUGFS_EXAMINE_H

#include "abi/names.h"

struct task_struct;

/* As MAX_STACK_ENTRIES in kernel/livepatch/transition.c. */
#define JF_LIVEPATCH_MAX_FRAMES	100

/* What livepatch would find on a task's stack. */
struct jf_examination {
	enum jf_blocked reason;	/* why the task would hold up a live patch */
	unsigned long ip;	/* the frame to blame for that, or 0 */
	unsigned int nr_frames;
	unsigned long frames[JF_LIVEPATCH_MAX_FRAMES];	/* from the innermost */
};

int jf_examine_task(struct task_struct *task, struct jf_examination *found);

#endif /* _JF_DEBUGFS_EXAMINE_H */
