/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of the x86-64 hook that gets a walk past return hooks, for both of the kernel's
 * unwinders.  See compat/return_hooks.h for return hooks, and docs/return-hooks.md for the design.
 * On x86-64 a hook's key is its "slot": the stack address of the return address.
 */
#ifndef _JF_ARCH_X86_RETURN_HOOKS_H
#define _JF_ARCH_X86_RETURN_HOOKS_H

#include "compat/return_hooks.h"
#include "hook/return_code.h"
#include "unwinder.h"

/* What the kernel's next step is going to read, as jf_peek_step() finds. */
struct jf_next_step {
	unsigned long ip;	/* the address on the stack, with no hook undone */
	struct jf_caller caller;
	unsigned long key;	/* the key under which the kernel is going to look for a hook */
	bool is_unreliable;	/* the step is going to make the walk unreliable */
};

/*
 * orc.c and frame_pointer.c each define these two functions.
 *
 * jf_peek_step() fills in @next without changing @state.  It returns false if the step won't read
 * a return address.  If @is_final is false, it may save time by leaving @next->is_unreliable unset.
 *
 * jf_insert_return() makes the kernel's next step arrive at the return address @ip, with the
 * registers of @caller.  It returns false if @caller->sp is on no valid stack.
 */
bool jf_peek_step(struct unwind_state *state, bool is_final, struct jf_next_step *next);
bool jf_insert_return(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller);

/* return_hooks.c */
u32 jf_first_mode(struct task_struct *task);
void jf_note_return_code(struct unwind_state *state, unsigned long ip, const struct pt_regs *regs);
enum jf_thunk jf_follow_to_target(struct unwind_state *state, struct jitframe_frame *frame);
bool jf_skip_to_trampoline(struct unwind_state *state, struct jitframe_frame *frame,
			   const struct jf_return_code *code);
bool jf_leave_trampoline(struct unwind_state *state, const struct jitframe_frame *frame,
			 const struct jf_return_code *code);
void jf_undo_next_hook(struct unwind_state *state);

/* Called before each step from @frame: bring the walk's mode up to date, and return the mode. */
static __always_inline u32 jf_update_mode(struct unwind_state *state,
					  const struct jitframe_frame *frame)
{
	if (unlikely(!*jf_mode(state)))
		*jf_mode(state) = jf_first_mode(state->task);
	if (state->regs && unlikely(jf_may_be_return_code(frame->ip)))
		jf_note_return_code(state, frame->ip, frame->regs);
	return *jf_mode(state);
}

/* return_rows.c */
bool jf_find_assembly_rule(const struct jf_return_code *code, unsigned long addr,
			   struct jf_rule *rule);

/* dump.c */
bool jf_dump_can_use_hook(const struct unwind_state *state);
void jf_dumps_watch(void);

#endif /* _JF_ARCH_X86_RETURN_HOOKS_H */
