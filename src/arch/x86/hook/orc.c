// SPDX-License-Identifier: GPL-2.0
/*
 * Steer the ORC unwinder through generated code.
 *
 * Its null_orc_entry, for address 0, says "the return address is at sp".
 * We point sp at that slot and set ip to 0.  The kernel then makes the step with all its
 * own checks, and undoes any return hook.  So we need not know how ORC is encoded.
 */
#include "hook/unwinder.h"

#define HINT_AT_ENTRY	1	/* ip may be a function's first byte */
#define HINT_DETOUR	2	/* ip came from a pt_regs: sp is still inside it */

static void read_hint(struct unwind_state *state)
{
	u32 hint = jf_take_hint(state, state->sp);

	if (hint & HINT_AT_ENTRY) {
		enum jf_return kind = jf_classify_return(state->ip);

		state->signal = kind == JF_FIRST_BYTE;
		state->error |= kind == JF_EITHER;
	}
	if (hint & HINT_DETOUR)
		state->sp += sizeof(struct pt_regs) - offsetof(struct pt_regs, cs);
}

static void steer(struct unwind_state *state, const struct jf_rule *rule,
		  const struct jf_caller *caller)
{
	state->bp = caller->bp;
	state->signal = true;
	state->regs = NULL;
	if (!caller->ip_slot) {
		/*
		 * No word on the stack names the function that the detour left, so
		 * go on as that function.  The trace omits it, and can't be trusted.
		 */
		state->ip = rule->resume;
		state->sp = caller->sp;
		state->error = true;
		jf_count(JF_HIT_UNRELIABLE);
		return;
	}

	state->ip = 0;
	state->sp = caller->ip_slot;
	if (rule->resume)
		jf_leave_hint(state, caller->ip_slot + sizeof(long), HINT_DETOUR);
	else if (rule->flags & JITFRAME_AT_ENTRY)
		jf_leave_hint(state, caller->sp, HINT_AT_ENTRY);
}

static enum jf_stat step(struct unwind_state *state)
{
	const struct jitframe_frame frame = {
		.ip = state->ip,
		.sp = state->sp,
		.bp = state->bp,
		.regs = state->full_regs ? state->regs : NULL,
		.exact = state->signal,
	};
	struct jf_caller caller;
	struct jf_rule rule;
	enum jf_stat outcome;

	outcome = jf_hook_find_rule(frame.ip, frame.exact, &rule) ?:
		  jf_hook_apply_rule(state, &rule, &frame, &caller);
	if (outcome)
		return outcome;

	if (READ_ONCE(jf_cautious)) {
		if (jf_orc_knows(frame.ip - !frame.exact))
			return JF_MISS_CAUTIOUS;
		state->error = true;
	}
	steer(state, &rule, &caller);
	return JF_HIT;
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	if (!state->ip || unwind_done(state) || (state->regs && user_mode(state->regs)))
		return;
	read_hint(state);
	if (jf_needs_lookup(state))
		jf_count(step(state));
}

void jf_unwinder_watch_start(void)
{
}
