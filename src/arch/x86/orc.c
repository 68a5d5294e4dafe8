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
#include "return_hooks.h"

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
 * Return true if the kernel without jitframe would find the caller that @rule gives for @frame,
 * whether or not it would be sure.  For code that it knows as text, it guesses that rbp points to a
 * frame record.  It also has ORC data for ftrace's trampolines, which are the only code that runs
 * at a function's entry and makes a call without such a record.
 */
static bool is_stock_step(const struct jf_rule *rule, const struct jitframe_frame *frame)
{
	if (!(rule->flags & JITFRAME_LISTED) || rule->resume)
		return false;
	if (rule->row.base == JITFRAME_BP)
		return rule->row.cfa == 2 * sizeof(long) && rule->row.bp == -rule->row.cfa;
	return rule->flags & JITFRAME_AT_ENTRY && (!frame->exact || jf_orc_knows(frame->ip));
}

/*
 * If @frame is in a region, set up the kernel's step out of it.  Returns JF_HIT or a JF_MISS_*
 * reason.  For @may_insert, see jf_may_insert().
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
	if (likely(!READ_ONCE(jf_cautious))) {
		const bool as_stock = frame->ip == state->ip && is_stock_step(&rule, frame);

		outcome = steer(state, &rule, frame);
		if (as_stock && !outcome)
			jf_count(JF_HIT_AS_STOCK);
		return outcome;
	}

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
	struct jf_next_step next;
	bool as_stock;

	switch (jf_follow_to_target(state, frame)) {
	case JF_THUNK_RETURNS:
		if (READ_ONCE(jf_cautious))
			return false;
		as_stock = jf_peek_step(state, false, &next) && next.key == frame->sp;
		if (steer(state, &JF_RETURN_RULE, frame))
			return false;
		if (as_stock)
			jf_count(JF_HIT_AS_STOCK);
		return true;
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

/* Correct the step from @frame, if @frame is in a region or a thunk. */
static __always_inline void step_out(struct unwind_state *state, struct jitframe_frame *frame,
				     u32 hint)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;

	if (jf_may_be_in_region(frame->ip)) {
		outcome = step(state, frame, jf_may_insert(hint));
		jf_count(outcome);
	}
	if (outcome == JF_MISS_NO_REGION && frame->regs && frame->exact && jf_in_thunk(frame->ip) &&
	    jf_hook_is_live() && step_from_thunk(state, frame))
		jf_count(JF_HIT_THUNK);
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	const struct jf_return_code *code;
	struct jitframe_frame frame;
	u32 hint = 0;

	if (!state->ip || unwind_done(state) || (state->regs && user_mode(state->regs)))
		return;
	if (state->stack_mask >> JF_HINT_SHIFT)
		hint = read_hint(state);
	/*
	 * If an interrupt arrived just as a function returned to its rethook, the kernel has put
	 * the true return address in state->ip.  Have it looked up like any other return address.
	 */
	if (unlikely(state->kr_cur) && state->regs &&
	    READ_ONCE_NOCHECK(state->regs->ip) != state->ip && jf_hook_is_live()) {
		state->regs = NULL;
		state->signal = false;
	}

	frame = (struct jitframe_frame){
		.ip = state->ip,
		.sp = state->sp,
		.bp = state->bp,
		.regs = state->full_regs ? state->regs : NULL,
		.exact = state->signal,
	};
	if (unlikely(jf_update_mode(state, &frame) & JF_MODE_HOOKED)) {
		code = jf_return_code_at(frame.ip);
		if (code && jf_leave_trampoline(state, &frame, code))
			return;
		if (code)
			jf_skip_to_trampoline(state, &frame, code);
	}
	step_out(state, &frame, hint);
	if (unlikely(*jf_mode(state) & JF_MODE_CAREFUL))
		jf_undo_next_hook(state);
}

/*
 * An oops dump needs each frame's address to be in a word on the real stack: see unwinder.h.  If a
 * kprobe saved the inserted frame's address in a pt_regs, point sp just past that word, which is
 * where the dump looks.  If the frame stands for a return hook, the hook's word will do.  Otherwise
 * step past the inserted frame.
 */
void jf_unwinder_dump_inserted(struct unwind_state *state)
{
	if (jf_dump_can_use_hook(state)) {
		jf_leave_inserted(state, &state->sp);
		return;
	}
	if (state->stack_mask >> JF_HINT_SHIFT & HINT_SAVED) {
		jf_leave_inserted(state, &state->sp);
		state->sp -= ABOVE_SAVED_IP;
		jf_leave_hint(state, state->sp, HINT_SAVED);
		return;
	}
	jf_unwinder_prepare(state);
	unwind_next_frame(state);
}
