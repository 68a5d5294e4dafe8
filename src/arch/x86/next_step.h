/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at the kernel's next step of a stack walk before it is made, and replacing that step. */
#ifndef _JF_ARCH_X86_NEXT_STEP_H
#define _JF_ARCH_X86_NEXT_STEP_H

#include "unwinder.h"

/* What the kernel's next step is going to read, as jf_peek_step() finds. */
struct jf_next_step {
	unsigned long ip;	/* the address on the stack, with no hook undone */
	struct jf_caller caller;
	unsigned long key;	/* the key under which the kernel is going to look for a hook */
	bool is_unreliable;	/* the step is going to make the walk unreliable */
};

/*
 * Fill in @next without changing @state.  Returns false if the step won't read a return address.
 * If @is_final is false, @next->is_unreliable may be false for an unreliable step, which saves
 * time.
 */
bool jf_peek_step(struct unwind_state *state, bool is_final, struct jf_next_step *next);

/*
 * Make the kernel's next step report @ip, which is not on the stack, with the sp and rbp of
 * @caller, and leave @hint for the step after that.  Returns false if @caller->sp is on no valid
 * stack.
 */
bool jf_insert_caller(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller,
		      u32 hint);

#ifdef CONFIG_UNWINDER_FRAME_POINTER
/* Return the frame record that the kernel's next step uses.  Bit 0 marks a pt_regs instead. */
static inline unsigned long jf_next_record(const struct unwind_state *state)
{
	if (state->next_bp)
		return (unsigned long)state->next_bp;
	if (state->regs)
		return READ_ONCE_NOCHECK(state->regs->bp);
	return jf_read_stack((unsigned long)state->bp);
}
#endif

#endif /* _JF_ARCH_X86_NEXT_STEP_H */
