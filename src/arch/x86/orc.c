// SPDX-License-Identifier: GPL-2.0
/*
 * Steer the ORC unwinder through generated code.
 *
 * Its null_orc_entry, for address 0, says "the return address is at sp".
 * We point sp at that slot and set ip to 0.  The kernel then makes the step with all its
 * own checks, and undoes any return hook.  So we need not know how ORC is encoded.
 */
#include "compat/kallsyms.h"
#include "unwinder.h"

#define HINT_AT_ENTRY	1	/* ip may be a function's first byte */
#define HINT_SAVED	2	/* ip is in a kprobe's pt_regs; unless inserted, sp is above it */

#define ABOVE_SAVED_IP	(sizeof(struct pt_regs) - offsetofend(struct pt_regs, ip))

static u32 read_hint(struct unwind_state *state)
{
	u32 hint;

	if (jf_is_inserted(state))
		return jf_leave_inserted(state, &state->sp);

	hint = jf_take_hint(state, state->sp);
	if (hint & HINT_AT_ENTRY) {
		enum jf_return kind = jf_classify_return(state->ip);

		state->signal = kind == JF_FIRST_BYTE;
		state->error |= kind == JF_EITHER;
	}
	if (hint & HINT_SAVED)
		state->sp += ABOVE_SAVED_IP;
	return hint;
}

static enum jf_stat steer(struct unwind_state *state, const struct jf_rule *rule,
			  const struct jitframe_frame *frame)
{
	struct jf_caller caller;
	enum jf_stat outcome;

	outcome = jf_hook_apply_rule(state, rule, frame, &caller);
	if (outcome)
		return outcome;

	if (rule->resume) {
		/* Like a return address, it is looked up as the byte before. */
		caller.ip_slot = (unsigned long)jf_insert_frame(state, rule->resume + 1, caller.sp,
								caller.ip_slot ? HINT_SAVED : 0);
		if (!caller.ip_slot)
			return JF_MISS_BAD_STACK;
	} else if (rule->flags & JITFRAME_AT_ENTRY) {
		jf_leave_hint(state, caller.sp, HINT_AT_ENTRY);
	}
	state->ip = 0;
	state->sp = caller.ip_slot;
	state->bp = caller.bp;
	state->signal = true;
	state->regs = NULL;
	return JF_HIT;
}

/* An inserted frame doesn't move sp, so two in a row might never end. */
static enum jf_stat step(struct unwind_state *state, const struct jitframe_frame *frame,
			 bool may_insert)
{
	struct jf_rule rule;
	enum jf_stat outcome;
	bool doubted;

	outcome = jf_hook_find_rule(frame->ip, frame->exact, &rule);
	if (outcome)
		return outcome;
	if (rule.resume && !may_insert)
		return JF_MISS_BAD_STACK;
	if (likely(!READ_ONCE(jf_cautious)))
		return steer(state, &rule, frame);

	/* Where the stock kernel has a layout, all that it can lack is the inserted frame. */
	doubted = frame->ip != state->ip || !jf_orc_knows(frame->ip - !frame->exact);
	if (!doubted && !rule.resume)
		return JF_MISS_CAUTIOUS;
	outcome = steer(state, &rule, frame);
	state->error |= doubted && !outcome;
	return outcome;
}

/* The kernel has layouts for most return thunks, and for no thunk that has yet to jump. */
static bool step_from_thunk(struct unwind_state *state, struct jitframe_frame *frame)
{
	switch (jf_follow_thunk(frame)) {
	case JF_THUNK_RETURNS:
		return !READ_ONCE(jf_cautious) && !steer(state, &JF_RETURN_RULE, frame);
	case JF_THUNK_JUMPS:
		if (jf_is_registered(frame->ip))
			return !step(state, frame, true);
		/* From the middle of a function, the trace would lack that function. */
		if (!jf_starts_symbol(frame->ip))
			return false;
		state->ip = frame->ip;
		state->sp = frame->sp;
		state->error |= READ_ONCE(jf_cautious);
		return true;
	default:
		return false;
	}
}

/* Insert a frame for the true caller, after the one that names return_to_handler. */
static void step_from_hooks(struct unwind_state *state)
{
	const unsigned long ip = jf_undo_remaining_hooks(state, state->sp - sizeof(long));
	const unsigned long *slot = ip ? jf_insert_frame(state, ip, state->sp, 0) : NULL;

	if (slot) {
		state->sp = (unsigned long)slot;
		state->signal = true;
	}
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	struct jitframe_frame frame;
	u32 hint = 0;

	if (!state->ip || unwind_done(state) || (state->regs && user_mode(state->regs)))
		return;
	if (state->stack_mask >> JF_HINT_SHIFT)
		hint = read_hint(state);
	if (jf_has_remaining_hooks(state)) {
		step_from_hooks(state);
		return;
	}

	frame = (struct jitframe_frame){
		.ip = state->ip,
		.sp = state->sp,
		.bp = state->bp,
		.regs = state->full_regs ? state->regs : NULL,
		.exact = state->signal,
	};
	if (jf_may_be_in_region(frame.ip)) {
		outcome = step(state, &frame, !(hint & JF_HINT_INSERTED));
		jf_count(outcome);
	}
	if (outcome == JF_MISS_NO_REGION && frame.regs && frame.exact && jf_in_thunk(frame.ip) &&
	    jf_hook_is_live() && step_from_thunk(state, &frame))
		jf_count(JF_HIT_THUNK);
}

void jf_unwinder_dump_inserted(struct unwind_state *state)
{
	if (state->stack_mask >> JF_HINT_SHIFT & HINT_SAVED) {
		jf_leave_inserted(state, &state->sp);
		state->sp -= ABOVE_SAVED_IP;
		jf_leave_hint(state, state->sp, HINT_SAVED);
		return;
	}
	jf_unwinder_prepare(state);
	unwind_next_frame(state);
}
