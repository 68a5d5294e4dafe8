// SPDX-License-Identifier: GPL-2.0
/*
 * Steer the frame-pointer unwinder through generated code, and out of compiled code with no frame.
 *
 * It reads a return address one word above state->next_bp, so we point that
 * at a frame record that need not exist.  The record's other word, the caller's
 * rbp, travels to the next step in state->orig_sp, which the kernel only
 * compares with NULL and uses as a hint for a debugging dump.
 */
#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "compiled/compiled.h"
#include "unwinder.h"
#include "watch/watch.h"

/* With any hint, orig_sp holds rbp. */
#define HINT_PLAIN	1
#define HINT_AT_ENTRY	2	/* the function may not have made its frame yet */
#define HINT_PROBED	3	/* it was left at the byte before ip, and may have no frame */

#define WORD		sizeof(long)

static unsigned long word_at(const unsigned long *addr)
{
	return jf_read_stack((unsigned long)addr);
}

/*
 * ftrace_caller and ftrace_regs_caller make a frame record for the traced
 * function out of copies, so its place says nothing about the caller's rsp.
 */
static bool is_ftrace_record(const struct unwind_state *state)
{
	const unsigned long *bp = state->bp;

	return bp + 6 <= state->stack_info.end && word_at(bp) == word_at(bp + 2) &&
	       (word_at(bp + 1) == word_at(bp + 4) || word_at(bp + 1) == word_at(bp + 5));
}

/* Do registers that were found in mid-stack lead back down it?  The walk might never end. */
static bool leads_back(const struct unwind_state *state, unsigned long sp)
{
	return state->regs && state->orig_sp && sp < (unsigned long)(state->regs + 1) &&
	       sp >= (unsigned long)state->stack_info.begin;
}

static void read_frame(const struct unwind_state *state, struct jitframe_frame *frame)
{
	*frame = (struct jitframe_frame){ .ip = state->ip, .regs = state->regs };
	if (state->regs) {
		frame->sp = READ_ONCE_NOCHECK(state->regs->sp);
		frame->bp = READ_ONCE_NOCHECK(state->regs->bp);
		frame->exact = true;
	} else {
		frame->sp = (unsigned long)(state->bp + 2);
		frame->bp = (unsigned long)state->next_bp ?: word_at(state->bp);
	}
}

static void steer(struct unwind_state *state, const struct jf_caller *caller, u32 hint)
{
	state->next_bp = (unsigned long *)(caller->ip_slot - WORD);
	state->orig_sp = (unsigned long *)caller->bp;
	jf_leave_hint(state, caller->ip_slot - WORD, hint);
	/* The record may overlap the last frame, and we have checked that sp grows. */
	state->bp = NULL;
	state->regs = NULL;
}

static bool insert(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller,
		   u32 hint)
{
	unsigned long *slot = jf_insert_frame(state, ip, caller->sp, hint);

	if (slot) {
		state->next_bp = slot - 1;
		state->orig_sp = (unsigned long *)caller->bp;
		state->bp = NULL;
	}
	return slot;
}

static u32 read_hint(struct unwind_state *state)
{
	unsigned long sp;
	u32 hint;

	if (jf_is_inserted(state)) {
		hint = jf_leave_inserted(state, &sp);
		state->bp = (unsigned long *)sp - 2;
	} else {
		hint = jf_take_hint(state, (unsigned long)state->bp);
	}
	if (hint)
		state->next_bp = state->orig_sp;
	return hint;
}

/* Is @ip a function's first byte, or just after its tracing site? */
static bool is_at_entry(struct unwind_state *state, unsigned long ip)
{
	unsigned long site = ip - MCOUNT_INSN_SIZE;
	enum jf_return kind;

	if (jf_ftrace_location(site) == site)
		return true;
	kind = jf_classify_return(ip);
	state->error |= kind == JF_EITHER;
	return kind == JF_FIRST_BYTE;
}

/* @frame's return address is at its sp. */
static bool step_without_frame(struct unwind_state *state, const struct jitframe_frame *frame,
			       u32 hint)
{
	struct jf_caller caller;

	if (!frame->bp || leads_back(state, frame->sp) ||
	    jf_hook_apply_rule(state, &JF_RETURN_RULE, frame, &caller))
		return false;
	steer(state, &caller, hint);
	return true;
}

/* Would the stock kernel make this very step, and trust it? */
static bool is_stock_step(const struct jf_rule *rule)
{
	return (rule->flags & JITFRAME_LISTED) && rule->row.base == JITFRAME_BP &&
	       rule->row.cfa == (rule->resume ? WORD : 2 * WORD);
}

static bool makes_sense(const struct unwind_state *state, const struct jf_rule *rule,
			const struct jitframe_frame *frame, const struct jf_caller *caller)
{
	return caller->bp && !leads_back(state, frame->sp) &&
	       !(rule->row.base == JITFRAME_SP && !state->regs && !state->next_bp &&
		 is_ftrace_record(state));
}

/* An inserted frame doesn't move sp, so two in a row might never end. */
static enum jf_stat step(struct unwind_state *state, const struct jitframe_frame *frame,
			 bool may_insert)
{
	struct jf_rule rule = { .flags = JITFRAME_LISTED };
	struct jf_caller caller;
	enum jf_stat outcome;
	u32 hint;

	outcome = jf_hook_find_rule(frame->ip, frame->exact, &rule) ?:
		  jf_hook_apply_rule(state, &rule, frame, &caller);
	if (!outcome &&
	    (!makes_sense(state, &rule, frame, &caller) || (rule.resume && !may_insert)))
		outcome = JF_MISS_BAD_STACK;

	if (rule.flags & JITFRAME_AT_ENTRY)
		hint = HINT_AT_ENTRY;
	else
		hint = rule.resume ? HINT_PROBED : HINT_PLAIN;
	if (!outcome && rule.resume && (hint == HINT_AT_ENTRY || !caller.ip_slot)) {
		if (!insert(state, rule.resume + 1, &caller, hint))
			outcome = JF_MISS_BAD_STACK;
	} else if (!outcome) {
		steer(state, &caller, hint);
	}
	if (outcome) {
		/* The stock kernel stops at such code, and only jf_accept_as_text() let it in. */
		state->error |= !(rule.flags & JITFRAME_LISTED);
		return outcome;
	}

	/* A probed function may have no frame yet, as after any interrupt. */
	if (hint == HINT_PROBED) {
		state->error = true;
		jf_count(JF_HIT_UNRELIABLE);
	}
	if (READ_ONCE(jf_cautious) && !is_stock_step(&rule))
		state->error = true;
	return JF_HIT;
}

/* The kernel trusts no walk through registers, so nothing here can make one reliable. */
static bool step_from_thunk(struct unwind_state *state, struct jitframe_frame *frame)
{
	switch (jf_follow_thunk(frame)) {
	case JF_THUNK_RETURNS:
		return step_without_frame(state, frame, HINT_AT_ENTRY);
	case JF_THUNK_JUMPS:
		if (jf_is_registered(frame->ip))
			return !step(state, frame, true);
		return jf_starts_symbol(frame->ip) && step_without_frame(state, frame, HINT_PLAIN);
	default:
		return false;
	}
}

/* @slot is 0, or holds the return address of compiled code that was stopped at @frame. */
static void step_from_frameless(struct unwind_state *state, struct jitframe_frame *frame,
				unsigned long slot)
{
	if (!slot || leads_back(state, frame->sp))
		return;
	frame->sp = slot;
	step_without_frame(state, frame, HINT_PLAIN);
}

/* Unless its frame was inserted, the walk has come to the ip among a detour's saved registers. */
static void step_from_probed(struct unwind_state *state, struct jitframe_frame *frame,
			     bool inserted)
{
	if (!inserted)
		frame->sp += sizeof(struct pt_regs) - offsetofend(struct pt_regs, ip);
	step_from_frameless(state, frame,
			    jf_find_lost_return_at(state->task, frame->ip - 1, frame->sp,
						   frame->bp));
}

/*
 * Insert a frame for the true caller, after the one that names return_to_handler.  Without that
 * frame, the kernel would go on to the next record, and trust a stack that lacks a function.
 */
static void step_from_hooks(struct unwind_state *state, const struct jitframe_frame *frame)
{
	const struct jf_caller caller = { .sp = frame->sp, .bp = frame->bp };
	const unsigned long ip = jf_undo_remaining_hooks(state, frame->sp - WORD);

	if (!ip || !insert(state, ip, &caller, HINT_PLAIN))
		state->error = true;
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	struct jitframe_frame frame;
	bool inserted;
	u32 hint;

	if (unwind_done(state) || (state->regs ? user_mode(state->regs) : !state->bp))
		return;
	hint = read_hint(state);
	inserted = hint & JF_HINT_INSERTED;
	hint &= ~JF_HINT_INSERTED;
	if (unwind_done(state))
		return;

	read_frame(state, &frame);
	if (jf_has_remaining_hooks(state)) {
		step_from_hooks(state, &frame);
		return;
	}
	if (jf_may_be_in_region(frame.ip)) {
		outcome = step(state, &frame, !inserted);
		jf_count(outcome);
	}
	if (outcome != JF_MISS_NO_REGION)
		return;

	if (hint == HINT_AT_ENTRY && (inserted || is_at_entry(state, frame.ip)))
		state->error |= !step_without_frame(state, &frame, HINT_PLAIN);
	else if (hint == HINT_PROBED)
		step_from_probed(state, &frame, inserted);
	else if (frame.regs && !jf_in_thunk(frame.ip))
		step_from_frameless(state, &frame, jf_find_lost_return(state->task, frame.regs));
	else if (frame.regs && jf_hook_is_live() && step_from_thunk(state, &frame))
		jf_count(JF_HIT_THUNK);
}

void jf_unwinder_dump_inserted(struct unwind_state *state)
{
	jf_unwinder_prepare(state);
	unwind_next_frame(state);
}

/* Begin as if the walk had come to @regs in mid-stack. */
static void start_from_regs(struct unwind_state *state, struct task_struct *task,
			    struct pt_regs *regs, unsigned long *first_frame)
{
	if (jf_must_run_original(JF_START))
		jf_original(UNWIND_START)(state, task, regs, first_frame);
	memset(state, 0, sizeof(*state));
	state->task = task;
	state->got_irq = true;
	state->ip = regs->ip;
	state->regs = regs;
	if (jf_get_stack_info(regs->sp, task, &state->stack_info, &state->stack_mask))
		return;

	do {
		jf_unwinder_prepare(state);
	} while (unwind_next_frame(state) && !jf_is_inserted(state) &&
		 (!on_stack(&state->stack_info, first_frame, WORD) ||
		  (state->bp && state->bp + 1 < first_frame)));

	/* If kprobes are disarmed now, the next step is made without us. */
	if (state->stack_mask >> JF_HINT_SHIFT && !jf_is_inserted(state))
		state->next_bp = state->orig_sp;
}

/*
 * jf_start_replacement() has left the slot of a lost return address in orig_sp.  The kernel knows
 * one place where a function has no frame yet: address 0, after a call through a NULL pointer.
 */
static void start_from_slot(struct unwind_state *state, struct task_struct *task,
			    struct pt_regs *regs, unsigned long *first_frame)
{
	struct pt_regs at_0 JF_NOT_CLEARED;

	at_0.ip = 0;
	at_0.cs = __KERNEL_CS;
	at_0.sp = (unsigned long)state->orig_sp;
	at_0.bp = READ_ONCE_NOCHECK(regs->bp);
	jf_original(UNWIND_START)(state, task, &at_0, first_frame);
	if (likely(!unwind_done(state)))
		return;
	/* The stack has no room below the slot, as when it overflows.  Start from rbp alone. */
	at_0.sp = 0;
	jf_original(UNWIND_START)(state, task, &at_0, first_frame);
}

/* __unwind_start() makes the first step from registers by itself. */
const void *jf_start_replacement(struct unwind_state *state, struct task_struct *task,
				 const struct pt_regs *regs)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	struct jf_rule rule;

	if (!regs || !regs->ip || user_mode((struct pt_regs *)regs) || !jf_hook_will_run())
		return NULL;
	if (jf_may_be_in_region(regs->ip))
		outcome = jf_hook_find_rule(regs->ip, true, &rule);
	if (outcome == JF_HIT || jf_in_thunk(regs->ip))
		return start_from_regs;
	if (outcome != JF_MISS_NO_REGION || !regs->bp)
		return NULL;
	state->orig_sp = (unsigned long *)jf_find_lost_return(task, regs);
	return state->orig_sp ? start_from_slot : NULL;
}
