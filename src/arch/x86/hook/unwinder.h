/* SPDX-License-Identifier: GPL-2.0 */
/* What the ways in, and the file for each unwinder, need of each other. */
#ifndef _JF_UNWINDER_H
#define _JF_UNWINDER_H

#include <asm/unwind.h>

#include "compat/kernel.h"
#include "registry/registry.h"
#include "registry/step.h"

extern bool jf_cautious;
extern bool jf_hook_enabled;

void jf_unwinder_watch(void);

/* Called at entry to unwind_next_frame().  A second call changes nothing. */
void jf_unwinder_prepare(struct unwind_state *state);

/*
 * Some steps leave a note for the next, in the unused half of stack_mask: three
 * bits of flags, under the low bits of the stack address that it is meant for.
 */
#define JF_NOTE_SHIFT	32
#define JF_NOTE_FLAGS	7U

static inline void jf_leave_note(struct unwind_state *state, unsigned long addr, u32 flags)
{
	state->stack_mask |= (addr | flags) << JF_NOTE_SHIFT;
}

static inline u32 jf_take_note(struct unwind_state *state, unsigned long addr)
{
	u32 note = state->stack_mask >> JF_NOTE_SHIFT;

	state->stack_mask = (u32)state->stack_mask;
	return (note & ~JF_NOTE_FLAGS) == (u32)addr ? note & JF_NOTE_FLAGS : 0;
}

/* All that a frame of compiled code costs. */
static __always_inline bool jf_may_concern_us(const struct unwind_state *state)
{
	unsigned long ip = state->ip;

	return unlikely(state->stack_mask >> JF_NOTE_SHIFT) ||
	       (unlikely(!jf_in_vmlinux(ip)) &&
		(jf_registry_may_hold(ip) || jf_registry_may_hold(ip - 1)));
}

/*
 * Find the rule for @ip, if the registry can be read and trusted now.  A walk may have
 * entered a region just before rmmod, and then still needs the region's flags.
 */
static inline enum jf_stat jf_hook_find_rule(unsigned long ip, bool exact, struct jf_rule *rule)
{
	enum jf_stat outcome;

	if (jf_ftrace_is_dead())
		return JF_MISS_STOPPED;
	if (!rcu_is_watching())
		return JF_MISS_RCU_IDLE;
	outcome = jf_find_rule(ip, exact, rule);
	return READ_ONCE(jf_hook_enabled) ? outcome : JF_MISS_STOPPED;
}

/* Apply @rule on the stack that holds @frame, which the walk may not have entered yet. */
static inline enum jf_stat jf_hook_apply_rule(struct unwind_state *state,
					      const struct jf_rule *rule,
					      const struct jitframe_frame *frame,
					      struct jf_caller *caller)
{
	struct stack_info *stack = &state->stack_info, other;

	if (!on_stack(stack, (void *)frame->sp, sizeof(long))) {
		stack = &other;
		if (jf_call(get_stack_info)((void *)frame->sp, state->task, stack, NULL))
			return JF_MISS_BAD_STACK;
	}
	return jf_apply_rule(rule, frame, (unsigned long)stack->end, caller);
}

#endif /* _JF_UNWINDER_H */
