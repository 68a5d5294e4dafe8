/* SPDX-License-Identifier: GPL-2.0 */
/* What the hooks need of the file for each unwinder, and what those files share. */
#ifndef _JF_ARCH_X86_UNWINDER_H
#define _JF_ARCH_X86_UNWINDER_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/types.h>
#include <asm/unwind.h>
#include <jitframe/jitframe.h>

#include "hook/trust.h"
#include "registry/registry.h"
#include "step.h"
#include "unexported.h"

/* Called at entry to unwind_next_frame().  A second call changes nothing. */
void jf_unwinder_prepare(struct unwind_state *state);

/*
 * An oops dump reads the stack word by word, and makes a step only when it comes to
 * unwind_get_return_address_ptr().  @state is at an inserted frame, where it never
 * would: move to a frame that has such a word.
 */
void jf_unwinder_dump_inserted(struct unwind_state *state);

/* With frame pointers: the function that must run in place of __unwind_start(), or NULL. */
const void *jf_start_replacement(struct unwind_state *state, struct task_struct *task,
				 const struct pt_regs *regs);

/*
 * Some steps leave a hint for the next step, in the unused upper half of stack_mask.  It
 * is three bits of flags, and the low bits of the stack address at which the next step
 * should be.  If the walk is elsewhere, as after a step without us, the hint is dropped.
 */
#define JF_HINT_SHIFT	32
#define JF_HINT_FLAGS	7U

/*
 * Every step of every trace passes a gate, which must test for a hint and for state->kr_cur.  To
 * make that one instruction, a hint also sets a flag in the padding just before kr_cur.  The gate
 * loads the eight bytes that hold the flag and the low half of kr_cur.
 */
#define JF_HINT_FLAG_OFFSET	offsetofend(struct unwind_state, graph_idx)
static_assert(JF_HINT_FLAG_OFFSET + sizeof(u32) == offsetof(struct unwind_state, kr_cur));

static inline void jf_set_hint_flag(struct unwind_state *state, bool has_hint)
{
	*(u32 *)((void *)state + JF_HINT_FLAG_OFFSET) = has_hint ? U32_MAX : 0;
}

static inline void jf_clear_hint(struct unwind_state *state)
{
	state->stack_mask = (u32)state->stack_mask;
	jf_set_hint_flag(state, false);
}

static inline void jf_leave_hint(struct unwind_state *state, unsigned long addr, u32 flags)
{
	state->stack_mask |= (addr | flags) << JF_HINT_SHIFT;
	jf_set_hint_flag(state, true);
}

static inline u32 jf_take_hint(struct unwind_state *state, unsigned long addr)
{
	u32 hint = state->stack_mask >> JF_HINT_SHIFT;

	jf_clear_hint(state);
	return (hint & ~JF_HINT_FLAGS) == (u32)addr ? hint & JF_HINT_FLAGS : 0;
}

static __always_inline bool jf_may_be_in_region(unsigned long ip)
{
	return unlikely(!jf_in_vmlinux(ip)) && jf_registry_may_hold(ip);
}

/*
 * Is there a hint, has the walk passed a rethook, or might ip be in a region or in a thunk?
 * gates_64.S has a copy of this test.
 */
static __always_inline bool jf_needs_lookup(const struct unwind_state *state)
{
	return unlikely(state->stack_mask >> JF_HINT_SHIFT || state->regs || state->kr_cur) ||
	       jf_may_be_in_region(state->ip);
}

/*
 * An inserted frame names the function that a detour left, to which no return address
 * leads.  We can't skip the kernel's step, for an fexit program would undo that.  So we
 * give it a stack of two words to read the address from: the end of stack_info itself.
 *
 * The hint holds the low half of the real stack pointer, and the stack's type the high
 * half.  If the next step is made without us, it leaves the two words, and fails.
 */
#define JF_HINT_INSERTED	4

/* Prepare to report @ip with @sp.  Returns the word from which the kernel is to read it. */
static inline unsigned long *jf_insert_frame(struct unwind_state *state, unsigned long ip,
					     unsigned long sp, u32 hint)
{
	struct stack_info *info = &state->stack_info, next;

	/* As the kernel does, visit no stack twice. */
	if (!on_stack(info, (void *)sp, sizeof(long)) &&
	    jf_get_stack_info(sp, state->task, &next, &state->stack_mask))
		return NULL;

	static_assert(offsetof(struct stack_info, next_sp) == offsetofend(struct stack_info, end));
	*info = (struct stack_info){
		.type = upper_32_bits(sp),
		.begin = (unsigned long *)&info->end,
		.end = (unsigned long *)(&info->next_sp + 1),
		.next_sp = (unsigned long *)ip,
	};
	jf_leave_hint(state, sp, JF_HINT_INSERTED | hint);
	state->ip = 0;
	state->regs = NULL;
	return (unsigned long *)&info->next_sp;
}

/* Until the kernel has made the step, ip is 0. */
static inline bool jf_is_inserted(const struct unwind_state *state)
{
	return !unwind_done((struct unwind_state *)state) &&
	       (const void *)state->stack_info.begin == &state->stack_info.end;
}

/* Go back to the real stack.  Returns the hint, and the inserted frame's stack pointer. */
static inline u32 jf_leave_inserted(struct unwind_state *state, unsigned long *sp)
{
	u32 hint = state->stack_mask >> JF_HINT_SHIFT;

	*sp = (unsigned long)state->stack_info.type << 32 | (hint & ~JF_HINT_FLAGS);
	jf_clear_hint(state);
	if (jf_get_stack_info(*sp, state->task, &state->stack_info, NULL))
		state->error = true;
	return hint & JF_HINT_FLAGS;
}

/*
 * When one return has two hooks, the kernel's step undoes the graph tracer's hook first and a
 * rethook second.  If the rethook is the one on top, the step ends at return_to_handler instead of
 * the caller.  Our kprobe can cause that order, because it registers the ftrace_ops of all kprobes
 * early.  Returns the caller's address, given the @slot that the step read; or 0 if it is unknown.
 */
static inline unsigned long jf_undo_remaining_hooks(struct unwind_state *state, unsigned long slot)
{
	unsigned long ip;

	/* Each round moves state->kr_cur further along the task's list, so the loop ends. */
	do {
		ip = jf_undo_graph_hook(state, (unsigned long *)slot);
		if (!jf_is_rethook(ip))
			break;
		ip = jf_undo_rethook(state, (unsigned long *)slot);
	} while (jf_is_graph_hook(ip));
	return jf_is_graph_hook(ip) ? 0 : ip;
}

/* Has the last step read a return address, undone a rethook, and come to return_to_handler? */
static __always_inline bool jf_has_remaining_hooks(const struct unwind_state *state)
{
	return unlikely(state->kr_cur) && !state->regs && jf_is_graph_hook(state->ip) &&
	       jf_hook_is_live();
}

/* A return thunk is going to the address at sp, and a retpoline may have put a target there. */
#define JF_RETURN_RULE ((const struct jf_rule){				\
	.row = { .base = JITFRAME_SP, .cfa = sizeof(long) },		\
	.flags = JITFRAME_LISTED | JITFRAME_AT_ENTRY,			\
})

/* Apply @rule on the stack that holds @frame, which the walk may not have entered yet. */
static inline enum jf_stat jf_hook_apply_rule(struct unwind_state *state,
					      const struct jf_rule *rule,
					      const struct jitframe_frame *frame,
					      struct jf_caller *caller)
{
	struct stack_info *stack = &state->stack_info, other;
	enum jf_stat outcome;

	if (!on_stack(stack, (void *)frame->sp, sizeof(long))) {
		stack = &other;
		if (jf_get_stack_info(frame->sp, state->task, stack, NULL))
			return JF_MISS_BAD_STACK;
	}
	outcome = jf_apply_rule(rule, frame, (unsigned long)stack->end, caller);
	/* That unwinder needs room for a whole record, which a stack that overflows may lack. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && !outcome &&
	    caller->ip_slot == (unsigned long)stack->begin)
		return JF_MISS_BAD_STACK;
	return outcome;
}

/* frameless.c */
struct pt_regs;
struct task_struct;

unsigned long jf_find_lost_return(struct task_struct *task, const struct pt_regs *regs);
unsigned long jf_find_lost_return_at(struct task_struct *task, unsigned long ip, unsigned long sp,
				     unsigned long bp);

/* gates.c */
enum jf_gate {
	JF_GATE_STEP,	/* corrects each step: hook=ftrace */
	JF_GATE_KPROBE,	/* corrects each step in place of our kprobe: hook=auto */
	JF_GATE_TEXT,	/* lets a walk into a region */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	JF_GATE_START,	/* takes over a walk that starts in one */
#endif
	JF_NR_GATES
};

/* In gates_64.S.  A counted entry is for kernels that track the depth of calls. */
extern const char jf_step_gate[], jf_kprobe_gate[], jf_text_gate[], jf_start_gate[];
extern const char jf_step_gate_counted[], jf_kprobe_gate_counted[], jf_text_gate_counted[],
		  jf_start_gate_counted[];

int jf_gate_use(enum jf_gate gate, bool on);
bool jf_gate_is_on(enum jf_gate gate);

extern struct kprobe jf_kprobe;	/* for gates_64.S */

int jf_kprobe_start(void);
int jf_kprobe_stop(void);
bool jf_kprobe_is_on(void);
bool jf_kprobe_handle(struct pt_regs *regs);

/* text.c */
bool jf_is_our_text(unsigned long addr);
int jf_accept_as_text(unsigned long addr);

/* thunks.c */
enum jf_thunk {
	JF_NO_THUNK,
	JF_THUNK_RETURNS,	/* to the address at the frame's new sp */
	JF_THUNK_JUMPS,		/* to the frame's new ip, with its new sp */
};

extern bool jf_has_its_thunks;

void jf_thunks_init(void);
bool jf_is_its_thunk(unsigned long addr);
bool jf_in_thunk(unsigned long ip);
enum jf_thunk jf_follow_thunk(struct jitframe_frame *frame);

#endif /* _JF_ARCH_X86_UNWINDER_H */
