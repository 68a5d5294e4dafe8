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
#include "next_step.h"

/* return_hooks.c */
u32 jf_first_mode(struct task_struct *task);
void jf_note_return_code(struct unwind_state *state, unsigned long ip, const struct pt_regs *regs);
enum jf_thunk jf_follow_to_target(struct unwind_state *state, struct jitframe_frame *frame);
bool jf_skip_to_trampoline(struct unwind_state *state, struct jitframe_frame *frame,
			   const struct jf_return_code *code);
bool jf_leave_trampoline(struct unwind_state *state, const struct jitframe_frame *frame,
			 const struct jf_return_code *code);
void jf_undo_next_hook(struct unwind_state *state);
bool jf_dump_can_use_hook(const struct unwind_state *state);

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
void jf_dumps_watch(void);

#endif /* _JF_ARCH_X86_RETURN_HOOKS_H */
