// SPDX-License-Identifier: GPL-2.0
/*
 * Steer the frame-pointer unwinder through generated code.
 *
 * It reads a return address one word above state->next_bp, so we point that
 * at a frame record that need not exist.  The record's other word, the caller's
 * rbp, travels to the next step in state->orig_sp, which the kernel only
 * compares with NULL and uses as a hint for a debugging dump.
 */
#include "hook/unwinder.h"
#include "watch/sites.h"

#define HINT_BP		1	/* orig_sp holds rbp */
#define HINT_AT_ENTRY	2	/* the function may not have made its frame yet */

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
	/* This is a real record, and the kernel checks that it lies above the last. */
	if (!caller->ip_slot) {
		state->next_bp = (unsigned long *)caller->bp;
		return;
	}
	state->next_bp = (unsigned long *)(caller->ip_slot - WORD);
	state->orig_sp = (unsigned long *)caller->bp;
	jf_leave_hint(state, caller->ip_slot - WORD, HINT_BP | hint);
	/* The record may overlap the last frame, and we have checked that sp grows. */
	state->bp = NULL;
	state->regs = NULL;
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

static void step_from_entry(struct unwind_state *state, const struct jitframe_frame *frame)
{
	const struct jf_rule rule = { .row = { .base = JITFRAME_SP, .cfa = WORD } };
	struct jf_caller caller;

	if (jf_hook_apply_rule(state, &rule, frame, &caller))
		state->error = true;
	else
		steer(state, &caller, 0);
}

/* Would the stock kernel make this very step, and trust it? */
static bool is_stock_step(const struct jf_rule *rule)
{
	return (rule->flags & JITFRAME_LISTED) && rule->row.base == JITFRAME_BP &&
	       rule->row.cfa == 2 * WORD;
}

static enum jf_stat step(struct unwind_state *state, const struct jitframe_frame *frame)
{
	struct jf_rule rule = { .flags = JITFRAME_LISTED };
	struct jf_caller caller;
	enum jf_stat outcome;

	outcome = jf_hook_find_rule(frame->ip, frame->exact, &rule) ?:
		  jf_hook_apply_rule(state, &rule, frame, &caller);
	if (!outcome && (!caller.bp || leads_back(state, frame->sp) ||
			 (rule.row.base == JITFRAME_SP && !state->regs && !state->next_bp &&
			  is_ftrace_record(state))))
		outcome = JF_MISS_BAD_STACK;
	if (outcome) {
		/* The stock kernel stops at such code, and only our on_is_text() let it in. */
		if (!(rule.flags & JITFRAME_LISTED))
			state->error = true;
		return outcome;
	}

	/* A probed function may have no frame yet, as after any interrupt. */
	if (rule.resume) {
		state->error = true;
		jf_count(JF_HIT_UNRELIABLE);
	}
	if (READ_ONCE(jf_cautious) && !is_stock_step(&rule))
		state->error = true;
	steer(state, &caller, rule.flags & JITFRAME_AT_ENTRY ? HINT_AT_ENTRY : 0);
	return JF_HIT;
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	struct jitframe_frame frame;
	u32 hint;

	if (unwind_done(state) || (state->regs ? user_mode(state->regs) : !state->bp))
		return;
	hint = jf_take_hint(state, (unsigned long)state->bp);
	if (hint & HINT_BP)
		state->next_bp = state->orig_sp;

	read_frame(state, &frame);
	if (jf_needs_lookup(state)) {
		outcome = step(state, &frame);
		jf_count(outcome);
	}
	if (outcome == JF_MISS_NO_REGION && (hint & HINT_AT_ENTRY) && is_at_entry(state, frame.ip))
		step_from_entry(state, &frame);
}

/* Begin as if the walk had come to @regs in mid-stack. */
static void start_from_regs(struct unwind_state *state, struct task_struct *task,
			    struct pt_regs *regs, unsigned long *first_frame)
{
	*state = (struct unwind_state){
		.task = task,
		.got_irq = true,
		.ip = regs->ip,
		.regs = regs,
	};
	if (jf_get_stack_info(regs->sp, task, &state->stack_info, &state->stack_mask))
		return;

	do {
		jf_unwinder_prepare(state);
	} while (unwind_next_frame(state) &&
		 (!on_stack(&state->stack_info, first_frame, WORD) ||
		  (state->bp && state->bp + 1 < first_frame)));
}

/* __unwind_start() makes the first step from registers by itself. */
static void on_unwind_start(struct ftrace_regs *call)
{
	const struct pt_regs *regs = (void *)jf_arg(call, 2);
	struct jf_rule rule;

	if (regs && !jf_in_vmlinux(regs->ip) && !user_mode((struct pt_regs *)regs) &&
	    jf_hook_find_rule(regs->ip, true, &rule) == JF_HIT)
		jf_redirect(call, start_from_regs);
}

void jf_unwinder_watch_start(void)
{
	jf_sites_watch(JF_SITE_UNWIND_START, on_unwind_start);
}
