// SPDX-License-Identifier: GPL-2.0
/*
 * A copy of the loop in arch_stack_walk_reliable(), which livepatch uses to check a task's stack.
 * Unlike the kernel's, this copy reports the frame at which it gave up, and why, so that debugfs
 * can show what blocks a live patch.
 */
#include <arch/hook.h>

#include "unwinder.h"

/* Why has the walk in @state failed? */
static enum jf_walk_end failure_of(struct unwind_state *state)
{
	return *jf_mode(state) & JF_MODE_DISTRUSTED ? JF_WALK_HOOKED : JF_WALK_LOST;
}

enum jf_walk_end jf_walk_reliably(struct task_struct *task,
				  bool (*visit)(unsigned long ip, void *data), void *data,
				  struct jf_walk_stop *stop)
{
	struct unwind_state state;

	*stop = (struct jf_walk_stop){};
	for (unwind_start(&state, task, NULL, NULL); !unwind_error(&state) && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		if (state.regs && user_mode(state.regs))
			break;
		stop->ip = state.ip;
		if (state.regs && IS_ENABLED(CONFIG_FRAME_POINTER))
			return JF_WALK_INTERRUPTED;
		if (!unwind_get_return_address(&state)) {
			stop->exact = state.regs;
			return JF_WALK_LOST;
		}
		if (!visit(state.ip, data))
			return JF_WALK_DONE;
	}
	return unwind_error(&state) ? failure_of(&state) : JF_WALK_DONE;
}
