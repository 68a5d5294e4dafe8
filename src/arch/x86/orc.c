// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for CONFIG_UNWINDER_ORC.  jf_unwinder_prepare() runs before each unwind_next_frame(),
 * and changes the unwind_state so that the kernel's own step gets out of generated code.
 *
 * For ip 0, the kernel uses null_orc_entry, which says that the return address is at sp.  So we
 * point state->sp at the real return address, restore state->bp, and set state->ip to 0.  The
 * kernel then makes the step with all its own checks, and undoes any kretprobe or graph tracer hook
 * on the return address.  We never need to know how ORC entries are encoded.
 *
 * A "region" is a registered range of generated code, and a "rule" is its stack layout at one
 * address.  A "detour" is generated code that a function entered by a jump, such as a kprobe's
 * buffer.  unwinder.h explains hints and inserted frames.
 */
#include "compat/kallsyms.h"
#include "unwinder.h"

/* A hint for the next step: state->ip may be a function's first byte, not a return address. */
#define HINT_AT_ENTRY	1
/*
 * A hint for the next step: state->ip is also in the ip field of a pt_regs that a kprobe saved on
 * the stack.  In an inserted frame, sp is the probed function's.  Otherwise
 * jf_unwinder_dump_inserted() has pointed sp just past that field, and ABOVE_SAVED_IP must be added
 * to get the real sp.
 */
#define HINT_SAVED	2

#define ABOVE_SAVED_IP	(sizeof(struct pt_regs) - offsetofend(struct pt_regs, ip))

/* Take the hint that our previous step left, correct @state as it says, and return the hint. */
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

/*
 * Apply @rule to @frame, and set up @state so that the kernel's step arrives at the caller.  For a
 * detour, the step arrives at an inserted frame for the function that jumped to the detour.
 */
static enum jf_stat steer(struct unwind_state *state, const struct jf_rule *rule,
			  const struct jitframe_frame *frame)
{
	struct jf_caller caller;
	enum jf_stat outcome;

	outcome = jf_hook_apply_rule(state, rule, frame, &caller);
	if (outcome)
		return outcome;

	if (rule->resume) {
		/*
		 * The function resumes at rule->resume.  Report that address plus 1, because
		 * unwinders and symbolisers subtract 1 from a return address before looking it up.
		 */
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

/*
 * If @frame is in a region, set up the kernel's step out of it.  Returns JF_HIT or a JF_MISS_*
 * reason.  @may_insert is false if @frame is itself an inserted frame: inserting a frame doesn't
 * advance sp, so a walk that inserted one after another might never end.
 */
static enum jf_stat step(struct unwind_state *state, const struct jitframe_frame *frame,
			 bool may_insert)
{
	struct jf_rule rule;
	enum jf_stat outcome;
	bool stock_fails;

	outcome = jf_hook_find_rule(frame->ip, frame->exact, &rule);
	if (outcome)
		return outcome;
	if (rule.resume && !may_insert)
		return JF_MISS_BAD_STACK;
	if (likely(!READ_ONCE(jf_cautious)))
		return steer(state, &rule, frame);

	/*
	 * With cautious=1, we must not make a walk reliable that is unreliable without jitframe.
	 * The stock kernel fails here if we came through a thunk, which changed frame->ip, or if it
	 * has no ORC data for this code: then correct the step, but mark the walk unreliable.  If
	 * it does have the data, leave the step to the kernel, unless a detour needs an inserted
	 * frame.
	 */
	stock_fails = frame->ip != state->ip || !jf_orc_knows(frame->ip - !frame->exact);
	if (!stock_fails && !rule.resume)
		return JF_MISS_CAUTIOUS;
	outcome = steer(state, &rule, frame);
	state->error |= stock_fails && !outcome;
	return outcome;
}

/*
 * @frame was interrupted in a retpoline or another thunk.  Work out where the thunk is going, and
 * set up @state as if it had arrived.  Returns whether that succeeded.
 *
 * The kernel has ORC data for most return thunks, so cautious=1 leaves those to the kernel.  It has
 * none for a thunk that has yet to jump, so there cautious=1 marks the walk unreliable.
 */
static bool step_from_thunk(struct unwind_state *state, struct jitframe_frame *frame)
{
	switch (jf_follow_thunk(frame)) {
	case JF_THUNK_RETURNS:
		return !READ_ONCE(jf_cautious) && !steer(state, &JF_RETURN_RULE, frame);
	case JF_THUNK_JUMPS:
		if (jf_is_registered(frame->ip))
			return !step(state, frame, true);
		/*
		 * Unwind as if at the jump's target only if that is a function's first byte.  A
		 * jump into the middle of a function comes from that same function, which the trace
		 * would then leave out.
		 */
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

/*
 * The last step ended at return_to_handler, because both a rethook and the graph tracer had
 * replaced one return address: see jf_undo_remaining_hooks().  Insert a frame for the real caller.
 */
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

/*
 * An oops dump needs each frame's address to be in a word on the real stack: see unwinder.h.  If a
 * kprobe saved the inserted frame's address in a pt_regs, point sp just past that word, which is
 * where the dump looks.  Otherwise step past the inserted frame.
 */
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
