// SPDX-License-Identifier: GPL-2.0
/*
 * Find out what the kernel's next step of a stack walk is going to read, and make that step report
 * another address instead.  Each of the kernel's two unwinders has its own version of both, and
 * next_step.h describes them.
 */
#include "compat/ftrace.h"
#include "compat/return_hooks.h"
#include "next_step.h"

#ifdef CONFIG_UNWINDER_ORC
/* Run the kernel's step on @trial, a copy of @state whose error flag is set to @error. */
static bool try_step(struct unwind_state *trial, const struct unwind_state *state, bool error)
{
	*trial = *state;
	trial->task = current;
	trial->kr_cur = NULL;
	trial->graph_idx = 0;
	trial->error = error;
	return jf_original(UNWINDER)(trial);
}

/*
 * Only the kernel can find the ORC entry for a frame, so run its step on a copy of @state.  The
 * copy names the current task, because older kernels warn if they meet a rethook of another task
 * that is runnable.  The kernel also warns about a corrupt stack of the current task, unless the
 * walk has failed already.  So the first try starts as a failed walk, and only the final try, which
 * repeats a step that has worked, can tell whether the step is reliable.
 */
bool jf_peek_step(struct unwind_state *state, bool is_final, struct jf_next_step *next)
{
	struct unwind_state trial;

	if (!try_step(&trial, state, true))
		return false;
	next->key = trial.sp - sizeof(long);
	next->caller = (struct jf_caller){ trial.sp, trial.bp, next->key };
	/* The kernel undoes a rethook in an interrupted ip too, as if the function had returned. */
	next->ip = jf_read_stack(trial.regs ? (unsigned long)&trial.regs->ip : next->key);
	if (trial.regs && !jf_is_kretprobe_hook(next->ip))
		return false;
	next->is_unreliable = is_final && (!try_step(&trial, state, state->error) || trial.error);
	return true;
}

bool jf_insert_caller(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller,
		      u32 hint)
{
	const unsigned long *slot = jf_insert_frame(state, ip, caller->sp, hint);

	if (slot) {
		state->sp = (unsigned long)slot;
		state->bp = caller->bp;
		state->signal = true;
	}
	return slot;
}
#else
#define WORD	sizeof(long)

/*
 * May the kernel's next step read the @size bytes at @addr?  They must be above the current frame.
 */
static bool is_ahead(struct unwind_state *state, unsigned long addr, size_t size)
{
	const unsigned long end = state->regs ? (unsigned long)(state->regs + 1) :
						(unsigned long)(state->bp + 2);
	struct stack_info other;

	if (on_stack(&state->stack_info, (void *)addr, size))
		return !state->orig_sp || addr >= end;
	return !jf_get_stack_info(addr, state->task, &other, NULL) &&
	       on_stack(&other, (void *)addr, size);
}

bool jf_peek_step(struct unwind_state *state, bool is_final, struct jf_next_step *next)
{
	const unsigned long record = jf_next_record(state);
	const struct pt_regs *regs = (const void *)(record - 1);
	/* After steer(), the record's first word is not on the stack but in orig_sp. */
	const bool is_steered = !state->bp && !state->regs;

	next->is_unreliable = record & 1;
	if (record & 1) {
		if (!is_ahead(state, (unsigned long)regs, sizeof(*regs)))
			return false;
		next->key = (unsigned long)&regs->ip;
		next->caller.sp = READ_ONCE_NOCHECK(regs->sp);
		next->caller.bp = READ_ONCE_NOCHECK(regs->bp);
	} else {
		if (record % WORD || !is_ahead(state, record, 2 * WORD))
			return false;
		next->key = record + WORD;
		next->caller.sp = record + 2 * WORD;
		next->caller.bp = is_steered ? (unsigned long)state->orig_sp :
					       jf_read_stack(record);
	}
	next->caller.ip_slot = next->caller.sp - WORD;
	next->ip = jf_read_stack(next->key);
	/*
	 * The kernel takes arch_rethook_trampoline for a hook even as an interrupted ip, and fails.
	 */
	return !(record & 1) || (jf_is_kretprobe_hook(next->ip) && !user_mode((void *)regs));
}

bool jf_insert_caller(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller,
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
#endif
