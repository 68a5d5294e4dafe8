// SPDX-License-Identifier: GPL-2.0
/*
 * The hook for CONFIG_UNWINDER_FRAME_POINTER.  jf_unwinder_prepare() runs before each
 * unwind_next_frame(), and changes the unwind_state so that the kernel's own step finds the right
 * caller.  It does so in generated code, and in compiled code that was interrupted while it had no
 * frame record (the pair of saved rbp and return address that rbp points to).
 *
 * If state->next_bp is set, the kernel takes it as the next frame record, and reads the return
 * address from the word above it.  So we set next_bp to one word below the real return address,
 * whether or not a record is there.  The record's other word should be the caller's rbp.  We pass
 * that value to our next step in state->orig_sp, which the kernel only compares with NULL and uses
 * as the starting point of a debugging dump.
 *
 * A "region" is a registered range of generated code, and a "rule" is its stack layout at one
 * address.  A "detour" is generated code that a function entered by a jump, such as a kprobe's
 * buffer.  unwinder.h explains hints and inserted frames.
 */
#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "compiled/compiled.h"
#include "return_hooks.h"
#include "watch/watch.h"

/*
 * The hints that one step leaves for the next, about the frame that the next step starts from.
 * Every hint also means that state->orig_sp holds that frame's rbp; HINT_PLAIN means no more than
 * that.
 */
#define HINT_PLAIN	1
#define HINT_AT_ENTRY	2	/* the function may not have pushed its frame record yet */
#define HINT_PROBED	3	/* a kprobe left the function at ip - 1; it may have no record */

#define WORD		sizeof(long)

static unsigned long word_at(const unsigned long *addr)
{
	return jf_read_stack((unsigned long)addr);
}

/*
 * Is state->bp the frame record that ftrace_caller or ftrace_regs_caller makes for the traced
 * function?  They build that record further down the stack, from copies of rbp and of the return
 * address, and we recognise it by the originals above it.  The caller's rsp is not just above such
 * a record, as it is above a normal one.
 */
static bool is_ftrace_record(const struct unwind_state *state)
{
	const unsigned long *bp = state->bp;

	return bp + 6 <= state->stack_info.end && word_at(bp) == word_at(bp + 2) &&
	       (word_at(bp + 1) == word_at(bp + 4) || word_at(bp + 1) == word_at(bp + 5));
}

/*
 * The walk has reached a pt_regs in the middle of a stack, and we are about to continue from @sp.
 * Return true if @sp is on the same stack but not above that pt_regs.  The walk would then go
 * backwards, and might never end.
 */
static bool leads_back(const struct unwind_state *state, unsigned long sp)
{
	return state->regs && state->orig_sp && sp < (unsigned long)(state->regs + 1) &&
	       sp >= (unsigned long)state->stack_info.begin;
}

/* Fill in @frame with the ip, sp and rbp of the frame that @state is at. */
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

/* Make the kernel's next step arrive at @caller, and leave @hint for the step after that. */
static void steer(struct unwind_state *state, const struct jf_caller *caller, u32 hint)
{
	state->next_bp = (unsigned long *)(caller->ip_slot - WORD);
	state->orig_sp = (unsigned long *)caller->bp;
	jf_leave_hint(state, caller->ip_slot - WORD, hint);
	/*
	 * The kernel rejects a record that overlaps the previous frame, as our pretended record
	 * may.  Clearing bp and regs disables that check.  We have checked ourselves that sp
	 * increases.
	 */
	state->bp = NULL;
	state->regs = NULL;
}

/*
 * Take the hint that our previous step left, or return 0 if there is none.  Go back to the real
 * stack if that step inserted a frame, and move the rbp that it saved in orig_sp to next_bp.
 */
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

/*
 * A trampoline has returned to @ip.  Return true if @ip is a function's first byte or follows its
 * ftrace call site: in both places the function has not pushed a frame record yet.  If we can't
 * tell, mark the walk unreliable.
 */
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

/*
 * Step out of @frame, whose code has no frame record and has its return address at @frame->sp.
 * Returns false, with @state unchanged, if the registers don't allow that.
 */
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

/*
 * Return true if the kernel without jitframe would make the step that @rule describes, and consider
 * it reliable.  That takes code which the kernel knows as text, with a normal frame record at rbp.
 */
static bool is_stock_step(const struct jf_rule *rule)
{
	return (rule->flags & JITFRAME_LISTED) && rule->row.base == JITFRAME_BP &&
	       rule->row.cfa == (rule->resume ? WORD : 2 * WORD);
}

/*
 * Check the @caller that @rule gave for @frame.  Reject it if its rbp is 0, if the walk would go
 * backwards, or if the rule depends on an sp that read_frame() inferred from ftrace's copied
 * record.
 */
static bool is_valid_step(const struct unwind_state *state, const struct jf_rule *rule,
			  const struct jitframe_frame *frame, const struct jf_caller *caller)
{
	return caller->bp && !leads_back(state, frame->sp) &&
	       !(rule->row.base == JITFRAME_SP && !state->regs && !state->next_bp &&
		 is_ftrace_record(state));
}

/*
 * Set up the kernel's step out of @frame by @rule.  @outcome is the result of the search for that
 * rule.  Returns JF_HIT or a JF_MISS_* reason.  For @may_insert, see jf_may_insert().
 */
static __always_inline enum jf_stat step_by(struct unwind_state *state,
					    const struct jitframe_frame *frame,
					    enum jf_stat outcome, const struct jf_rule *rule,
					    bool may_insert)
{
	struct jf_caller caller;
	u32 hint;

	outcome = outcome ?: jf_hook_apply_rule(state, rule, frame, &caller);
	if (!outcome &&
	    (!is_valid_step(state, rule, frame, &caller) || (rule->resume && !may_insert)))
		outcome = JF_MISS_BAD_STACK;

	if (rule->flags & JITFRAME_AT_ENTRY)
		hint = HINT_AT_ENTRY;
	else
		hint = rule->resume ? HINT_PROBED : HINT_PLAIN;
	if (!outcome && rule->resume && (hint == HINT_AT_ENTRY || !caller.ip_slot)) {
		if (!jf_insert_caller(state, rule->resume + 1, &caller, hint))
			outcome = JF_MISS_BAD_STACK;
	} else if (!outcome) {
		steer(state, &caller, hint);
	}
	if (outcome) {
		/*
		 * We can't unwind this frame.  Unless the kernel knows the code as text, a stock
		 * walk would have stopped here as unreliable, and this walk got in only because of
		 * jf_accept_as_text().  So mark it unreliable.
		 */
		state->error |= !(rule->flags & JITFRAME_LISTED);
		return outcome;
	}

	/*
	 * A kprobe can hit before the function has pushed its frame record, just as an interrupt
	 * can.  The kernel considers a walk through an interrupt unreliable, so do the same here.
	 */
	if (hint == HINT_PROBED) {
		state->error = true;
		jf_count(JF_HIT_UNRELIABLE);
	}
	if (READ_ONCE(jf_cautious) && !is_stock_step(rule))
		state->error = true;
	return JF_HIT;
}

/* If @frame is in a region, set up the kernel's step out of it, as step_by() does. */
static enum jf_stat step(struct unwind_state *state, const struct jitframe_frame *frame,
			 bool may_insert)
{
	struct jf_rule rule = { .flags = JITFRAME_LISTED };
	enum jf_stat outcome = jf_hook_find_rule(frame->ip, frame->exact, &rule);

	outcome = step_by(state, frame, outcome, &rule, may_insert);
	if (!outcome && is_stock_step(&rule))
		jf_count(JF_HIT_AS_STOCK);
	return outcome;
}

/*
 * @frame was interrupted in a retpoline or another thunk.  Work out where the thunk is going, and
 * step out as if it had arrived.  Returns whether that succeeded.  cautious=1 needs no check here:
 * with frame pointers, the kernel considers every walk through an interrupt's pt_regs unreliable.
 */
static bool step_from_thunk(struct unwind_state *state, struct jitframe_frame *frame)
{
	switch (jf_follow_to_target(state, frame)) {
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

/*
 * @frame is in compiled code that was interrupted or probed.  If that code has no frame record at
 * the moment, @slot is the stack address of its return address: step to that caller.  If @slot is
 * 0, leave the step to the kernel.
 */
static void step_from_frameless(struct unwind_state *state, struct jitframe_frame *frame,
				unsigned long slot)
{
	if (!slot || leads_back(state, frame->sp))
		return;
	frame->sp = slot;
	step_without_frame(state, frame, HINT_PLAIN);
}

/*
 * @frame is a function that a kprobe left at @frame->ip - 1, perhaps while it had no frame record.
 * If the frame was @inserted, @frame->sp is the function's stack pointer.  Otherwise the walk read
 * the address from the ip field of the pt_regs that the kprobe saved, and @frame->sp points just
 * past that field, so first skip the rest of the pt_regs.
 */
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
 * The walk is of a task that has return hooks.  If @frame is in one of the kernel's assembly
 * functions that handle such hooks, set up the step out of it and return true.  None of those
 * functions has a frame record that leads to the real return address.
 */
static noinline bool step_from_assembly(struct unwind_state *state, struct jitframe_frame *frame)
{
	const struct jf_return_code *code = jf_return_code_at(frame->ip);
	struct jf_rule rule;

	if (!code || jf_skip_to_trampoline(state, frame, code))
		return false;
	if (jf_leave_trampoline(state, frame, code))
		return true;
	return jf_find_assembly_rule(code, frame->ip - !frame->exact, &rule) && jf_hook_is_live() &&
	       !step_by(state, frame, JF_HIT, &rule, false);
}

/* Correct the step from @frame, if @frame is in a region or a thunk, or has no frame record. */
static __always_inline void step_out(struct unwind_state *state, struct jitframe_frame *frame,
				     u32 hint)
{
	const bool inserted = hint & JF_HINT_INSERTED;
	enum jf_stat outcome = JF_MISS_NO_REGION;

	if (jf_may_be_in_region(frame->ip)) {
		outcome = step(state, frame, jf_may_insert(hint));
		jf_count(outcome);
	}
	if (outcome != JF_MISS_NO_REGION)
		return;

	hint &= ~JF_HINT_INSERTED;
	if (hint == HINT_AT_ENTRY && (inserted || is_at_entry(state, frame->ip)))
		state->error |= !step_without_frame(state, frame, HINT_PLAIN);
	else if (hint == HINT_PROBED)
		step_from_probed(state, frame, inserted);
	else if (frame->regs && !jf_in_thunk(frame->ip))
		step_from_frameless(state, frame, jf_find_lost_return(state->task, frame->regs));
	else if (frame->regs && jf_hook_is_live() && step_from_thunk(state, frame))
		jf_count(JF_HIT_THUNK);
}

void jf_unwinder_prepare(struct unwind_state *state)
{
	struct jitframe_frame frame;
	u32 hint = 0, mode;

	if (unwind_done(state) || (state->regs ? user_mode(state->regs) : !state->bp))
		return;
	if (*jf_mode(state) & JF_MODE_HINTED) {
		hint = read_hint(state);
		if (unwind_done(state))
			return;
	}

	read_frame(state, &frame);
	if (likely(!(jf_update_mode(state, &frame) & JF_MODE_HOOKED)) ||
	    !step_from_assembly(state, &frame))
		step_out(state, &frame, hint);

	mode = *jf_mode(state);
	if (unlikely(mode & JF_MODE_HOOKED) &&
	    (mode & JF_MODE_CAREFUL || jf_next_record(state) & 1))
		jf_undo_next_hook(state);
}

/*
 * An oops dump needs each frame's address to be in a word on the real stack: see unwinder.h.  If
 * the inserted frame stands for a return hook, the hook's word will do.  Otherwise step past the
 * frame.
 */
void jf_unwinder_dump_inserted(struct unwind_state *state)
{
	if (jf_dump_can_use_hook(state)) {
		read_hint(state);
		return;
	}
	jf_unwinder_prepare(state);
	unwind_next_frame(state);
}

/*
 * This replaces __unwind_start() when @regs->ip is in a region or a thunk, or if the first step
 * may meet a return hook that the kernel can't undo.  Set up @state as if a walk had just reached
 * @regs in the middle of a stack, so that jf_unwinder_prepare() can correct the first step.  Then
 * skip frames up to @first_frame, as __unwind_start() does.
 */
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

	/*
	 * Our last step may have left the real rbp in orig_sp.  If kprobes are disarmed just now,
	 * the next step runs without the hook, so put that rbp where the kernel itself will find
	 * it.
	 */
	if (state->stack_mask >> JF_HINT_SHIFT && !jf_is_inserted(state))
		state->next_bp = state->orig_sp;
}

/*
 * This replaces __unwind_start() when @regs->ip is in compiled code that has no frame record.
 * jf_start_replacement() has stored the stack address of the return address in state->orig_sp.
 *
 * __unwind_start() already handles one such case: after a call through a NULL pointer, ip is 0 and
 * the return address is at sp.  So call it with made-up registers that look like that case.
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
	/*
	 * The kernel wants a whole frame record on the stack, and there is no word below the return
	 * address, as after a stack overflow.  With sp = 0, it starts from rbp alone.
	 */
	at_0.sp = 0;
	jf_original(UNWIND_START)(state, task, &at_0, first_frame);
}

/*
 * Called at the entry of __unwind_start(), which makes the first step from @regs by itself, without
 * unwind_next_frame() and so without the hook.  If that step would go wrong, return the function
 * that must run in place of __unwind_start().  Otherwise return NULL.
 */
const void *jf_start_replacement(struct unwind_state *state, struct task_struct *task,
				 const struct pt_regs *regs)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	struct jf_rule rule;

	if (!regs || !regs->ip || user_mode((struct pt_regs *)regs) || !jf_hook_will_run())
		return NULL;
	if (jf_may_be_in_region(regs->ip))
		outcome = jf_hook_find_rule(regs->ip, true, &rule);
	if (outcome == JF_HIT || jf_in_thunk(regs->ip) ||
	    (jf_may_be_return_code(regs->ip) && jf_return_code_at(regs->ip)) ||
	    (task->rethooks.first && jf_has_kretprobe_over_graph(task)))
		return start_from_regs;
	if (outcome != JF_MISS_NO_REGION || !regs->bp)
		return NULL;
	state->orig_sp = (unsigned long *)jf_find_lost_return(task, regs);
	return state->orig_sp ? start_from_slot : NULL;
}
