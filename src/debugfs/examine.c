// SPDX-License-Identifier: GPL-2.0
/*
 * Walk a task's stack as livepatch's klp_check_stack() does, and work out why livepatch couldn't
 * switch the task to its new patch state now.  blockers.c prints the result.
 */
#include <arch/hook.h>
#include <jitframe/jitframe.h>

#include "compat/kallsyms.h"
#include "compat/modules.h"
#include "debugfs/debugfs.h"

struct walk {
	struct task_struct *task;
	struct jf_examination *found;
	unsigned long patched;	/* the first frame in a function that is being patched */
	bool too_deep;
};

static bool visit(unsigned long ip, void *data)
{
	struct walk *walk = data;
	struct jf_examination *found = walk->found;

	if (!walk->patched && jf_livepatch_waits_for(walk->task, ip))
		walk->patched = ip;
	walk->too_deep = found->nr_frames == ARRAY_SIZE(found->frames);
	if (!walk->too_deep)
		found->frames[found->nr_frames++] = ip;
	return !walk->too_deep;
}

/* The reliable walk failed at the instruction at @ip.  Return the reason to report. */
static enum jf_blocked why_lost_at(unsigned long ip)
{
	struct jitframe_info info;

	if (jitframe_query(ip, &info))
		return jf_is_compiled(ip, ip) ? JF_NO_UNWIND_DATA : JF_UNREGISTERED_CODE;
	return info.row.base ? JF_DISTRUSTED : JF_UNKNOWN_LAYOUT;
}

static void examine_stack(struct task_struct *task, struct jf_examination *found)
{
	struct walk walk = { task, found };
	struct jf_walk_stop stop;
	enum jf_walk_end end = jf_walk_reliably(task, visit, &walk, &stop);

	if (end == JF_WALK_INTERRUPTED)
		found->reason = JF_INTERRUPTED;
	else if (end == JF_WALK_HOOKED)
		found->reason = JF_RETURN_HOOK;
	else if (end == JF_WALK_LOST)
		found->reason = why_lost_at(stop.ip - !stop.exact);
	else if (walk.too_deep)
		found->reason = JF_TOO_DEEP;

	if (found->reason) {
		found->ip = stop.ip;
	} else if (walk.patched) {
		found->reason = JF_PATCHED_FUNCTION;
		found->ip = walk.patched;
	}
}

static int examine(struct task_struct *task, void *data)
{
	struct jf_examination *found = data;

	if (task == current || task->exit_state)
		return 0;
	if (jf_task_is_on_cpu(task))
		found->reason = JF_RUNNING;
	else
		examine_stack(task, found);
	return 0;
}

/*
 * Fill @found with @task's frames, and with the reason why @task would hold up a live patch, if
 * any.  Returns 0, or -EINTR if the caller is killed while it waits for klp_mutex.
 */
int jf_examine_task(struct task_struct *task, struct jf_examination *found)
{
	found->reason = JF_NOT_BLOCKED;
	found->ip = 0;
	found->nr_frames = 0;
	return jf_with_task_pinned(task, examine, found);
}
