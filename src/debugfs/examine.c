// SPDX-License-Identifier: GPL-2.0
/* Walk a task's stack as livepatch would, but keep the frame at which it gives up. */
#include <asm/unwind.h>
#include <jitframe/jitframe.h>

#include "debugfs/examine.h"
#include "compat/kernel.h"

#define LIVEPATCH_MAX_FRAMES	100

static const char *why_no_layout(unsigned long ip)
{
	struct jitframe_info info;

	if (jitframe_query(ip, &info))
		return jf_is_compiled(ip, ip) ? "no-unwind-data" : "unregistered-code";
	return info.row.base ? "distrusted" : "unknown-layout";
}

static const char *walk(struct task_struct *task, unsigned long *ip)
{
	unsigned long patched = 0;
	struct unwind_state state;
	unsigned int frames = 0;

	for (unwind_start(&state, task, NULL, NULL); !unwind_error(&state) && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		if (state.regs && user_mode(state.regs))
			break;
		*ip = state.ip;
		if (state.regs && IS_ENABLED(CONFIG_FRAME_POINTER))
			return "interrupted";
		if (!unwind_get_return_address(&state))
			return why_no_layout(*ip - !state.regs);
		if (++frames > LIVEPATCH_MAX_FRAMES)
			return "too-deep";
		if (!patched && jf_livepatch_waits_for(task, *ip))
			patched = *ip;
	}
	if (unwind_error(&state))
		return why_no_layout(*ip - 1);
	*ip = patched;
	return patched ? "patched-function" : NULL;
}

/* The task can't start or stop running meanwhile. */
static int examine(struct task_struct *task, void *data)
{
	struct jf_blocker *blocker = data;

	if (task == current || task->exit_state)
		return 0;
	if (jf_call(task_curr)(task))
		blocker->reason = "running";
	else
		blocker->reason = walk(task, &blocker->ip);
	return 0;
}

void jf_examine_task(struct task_struct *task, struct jf_blocker *blocker)
{
	*blocker = (struct jf_blocker){};
	if (jf_kernel.klp_mutex)
		mutex_lock(jf_kernel.klp_mutex);
	jf_call(task_call_func)(task, examine, blocker);
	if (jf_kernel.klp_mutex)
		mutex_unlock(jf_kernel.klp_mutex);
}
