// SPDX-License-Identifier: GPL-2.0
/* Say why livepatch couldn't switch a task now. */
#include <arch/hook.h>
#include <jitframe/jitframe.h>

#include "compat/kallsyms.h"
#include "compat/livepatch.h"
#include "debugfs/examine.h"

#define LIVEPATCH_MAX_FRAMES	100

struct walk {
	struct task_struct *task;
	unsigned int frames;
	unsigned long patched;	/* the first frame in a function that is being patched */
};

static bool visit(unsigned long ip, void *data)
{
	struct walk *walk = data;

	if (!walk->patched && jf_livepatch_waits_for(walk->task, ip))
		walk->patched = ip;
	return ++walk->frames <= LIVEPATCH_MAX_FRAMES;
}

static enum jf_blocked why_lost_at(unsigned long ip)
{
	struct jitframe_info info;

	if (jitframe_query(ip, &info))
		return jf_is_compiled(ip, ip) ? JF_NO_UNWIND_DATA : JF_UNREGISTERED_CODE;
	return info.row.base ? JF_DISTRUSTED : JF_UNKNOWN_LAYOUT;
}

static struct jf_blocker examine_stack(struct task_struct *task)
{
	struct walk walk = { task };
	struct jf_walk_stop stop;
	enum jf_walk_end end = jf_walk_reliably(task, visit, &walk, &stop);

	if (end == JF_WALK_INTERRUPTED)
		return (struct jf_blocker){ JF_INTERRUPTED, stop.ip };
	if (end == JF_WALK_LOST)
		return (struct jf_blocker){ why_lost_at(stop.ip - !stop.exact), stop.ip };
	if (walk.frames > LIVEPATCH_MAX_FRAMES)
		return (struct jf_blocker){ JF_TOO_DEEP, stop.ip };
	if (walk.patched)
		return (struct jf_blocker){ JF_PATCHED_FUNCTION, walk.patched };
	return (struct jf_blocker){};
}

static int examine(struct task_struct *task, void *data)
{
	struct jf_blocker *blocker = data;

	if (task == current || task->exit_state)
		return 0;
	if (jf_task_is_on_cpu(task))
		blocker->reason = JF_RUNNING;
	else
		*blocker = examine_stack(task);
	return 0;
}

void jf_examine_task(struct task_struct *task, struct jf_blocker *blocker)
{
	*blocker = (struct jf_blocker){};
	jf_with_task_pinned(task, examine, blocker);
}
