/* SPDX-License-Identifier: GPL-2.0 */
/* What attach.c needs of the file for each unwinder, and what those files share. */
#ifndef _JF_ARCH_X86_HOOK_UNWINDER_H
#define _JF_ARCH_X86_HOOK_UNWINDER_H

#include <asm/unwind.h>

#include "compat/unwind.h"
#include "hook/trust.h"
#include "registry/registry.h"
#include "registry/step.h"

/* Call jf_sites_watch() for __unwind_start(), if the unwinder needs that. */
void jf_unwinder_watch_start(void);

/* Called at entry to unwind_next_frame().  A second call changes nothing. */
void jf_unwinder_prepare(struct unwind_state *state);

/*
 * Some steps leave a hint for the next step, in the unused upper half of stack_mask.  It
 * is three bits of flags, and the low bits of the stack address at which the next step
 * should be.  If the walk is elsewhere, as after a step without us, the hint is dropped.
 */
#define JF_HINT_SHIFT	32
#define JF_HINT_FLAGS	7U

static inline void jf_leave_hint(struct unwind_state *state, unsigned long addr, u32 flags)
{
	state->stack_mask |= (addr | flags) << JF_HINT_SHIFT;
}

static inline u32 jf_take_hint(struct unwind_state *state, unsigned long addr)
{
	u32 hint = state->stack_mask >> JF_HINT_SHIFT;

	state->stack_mask = (u32)state->stack_mask;
	return (hint & ~JF_HINT_FLAGS) == (u32)addr ? hint & JF_HINT_FLAGS : 0;
}

/* Is there a hint, or might ip be in a region?  This is all that compiled code costs. */
static __always_inline bool jf_needs_lookup(const struct unwind_state *state)
{
	unsigned long ip = state->ip;

	return unlikely(state->stack_mask >> JF_HINT_SHIFT) ||
	       (unlikely(!jf_in_vmlinux(ip)) &&
		(jf_registry_may_hold(ip) || jf_registry_may_hold(ip - 1)));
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
		if (jf_get_stack_info(frame->sp, state->task, stack, NULL))
			return JF_MISS_BAD_STACK;
	}
	return jf_apply_rule(rule, frame, (unsigned long)stack->end, caller);
}

#endif /* _JF_ARCH_X86_HOOK_UNWINDER_H */
