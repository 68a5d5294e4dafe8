/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between the code that gets control in the kernel's unwinder (attach.c, gates.c and
 * kprobe_hook.c) and the code that corrects a step of a stack walk (orc.c or frame_pointer.c,
 * whichever the kernel's configuration needs).  It also has the helpers that those two files share.
 *
 * A "region" is a registered range of generated code, and a "rule" is its stack layout at one
 * address.  A "detour" is generated code that a function entered by a jump, such as a kprobe's
 * buffer.  A "gate" is a hand-written ftrace trampoline in gates_64.S.
 */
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

/*
 * Called at the entry of unwind_next_frame().  If the kernel's step from @state would go wrong,
 * change @state so that the step comes out right.  Two of our handlers may call this for the same
 * step; the second call changes nothing.
 */
void jf_unwinder_prepare(struct unwind_state *state);

/*
 * An oops dump, show_trace_log_lvl(), scans the stack word by word.  It calls unwind_next_frame()
 * only when it reaches the word that unwind_get_return_address_ptr() points to.  The address of an
 * inserted frame (see JF_HINT_INSERTED) is not on the stack, so the dump would never advance past
 * it.  Given @state at an inserted frame, move it to a frame whose address is in a word of the
 * stack.
 */
void jf_unwinder_dump_inserted(struct unwind_state *state);

/*
 * Only with frame pointers: return the function that must run in place of __unwind_start() for a
 * walk that starts from @regs, or NULL if the kernel's function will do.
 */
const void *jf_start_replacement(struct unwind_state *state, struct task_struct *task,
				 const struct pt_regs *regs);

/*
 * A "hint" is what one of our steps passes to the next step of the same walk.  It is kept in the
 * upper 32 bits of state->stack_mask, which the kernel doesn't use.  Its lowest three bits are
 * flags: JF_HINT_INSERTED, and those that orc.c or frame_pointer.c defines.  The rest are the low
 * bits of the stack address at which the next step should find the walk.  If the walk is elsewhere,
 * as after a step that ran without our hook, jf_take_hint() drops the hint.
 */
#define JF_HINT_SHIFT	32
#define JF_HINT_FLAGS	7U

/*
 * A walk's "mode" tells a gate whether the hook has to look at the next step whatever its ip is.
 * The mode is kept in the four bytes of padding before state->kr_cur.  __unwind_start() clears the
 * whole unwind_state, so the mode is 0 until the first step has looked for return hooks.
 *
 * JF_MODE_PLAIN, sign-extended, is the address of vmlinux.  So a gate can test both the mode and ip
 * with one xor.  Any other mode is a set of the remaining flags.
 */
#define JF_MODE_PLAIN		((u32)__START_KERNEL_map)
#define JF_MODE_HINTED		0x01	/* the previous step has left a hint */
#define JF_MODE_HOOKED		0x02	/* a frame may be in the trampoline of a return hook */
#define JF_MODE_CAREFUL		0x04	/* the kernel may fail to undo a return hook */
#define JF_MODE_PUSHING		0x08	/* the task's newest graph hook may be half written */
#define JF_MODE_DISTRUSTED	0x10	/* a return hook has made the walk unreliable */
#define JF_MODE_GAVE_UP		0x20	/* the walk has been counted as JF_MISS_RETURN_HOOK */

#define JF_MODE_OFFSET	offsetofend(struct unwind_state, graph_idx)
static_assert(JF_MODE_OFFSET + sizeof(u32) == offsetof(struct unwind_state, kr_cur));

static __always_inline u32 *jf_mode(struct unwind_state *state)
{
	return (void *)state + JF_MODE_OFFSET;
}

static inline void jf_add_mode(struct unwind_state *state, u32 flags)
{
	*jf_mode(state) = (*jf_mode(state) & ~JF_MODE_PLAIN) | flags;
}

static inline void jf_clear_hint(struct unwind_state *state)
{
	state->stack_mask = (u32)state->stack_mask;
	if (*jf_mode(state) & JF_MODE_HINTED)
		*jf_mode(state) = *jf_mode(state) & ~JF_MODE_HINTED ?: JF_MODE_PLAIN;
}

static inline void jf_leave_hint(struct unwind_state *state, unsigned long addr, u32 flags)
{
	state->stack_mask |= (addr | flags) << JF_HINT_SHIFT;
	jf_add_mode(state, JF_MODE_HINTED);
}

/* Clear the hint.  Return its flags if it was left for the stack address @addr, and otherwise 0. */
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
 * The fast test before each step: return true if jf_unwinder_prepare() may have work to do.  That
 * is so if the walk's mode says so, if the frame was interrupted (perhaps in a thunk), or if ip may
 * be in a region.  gates_64.S has a copy of this test in assembly.
 */
static __always_inline bool jf_needs_lookup(struct unwind_state *state)
{
	return unlikely(*jf_mode(state) != JF_MODE_PLAIN || state->regs) ||
	       jf_may_be_in_region(state->ip);
}

/*
 * An "inserted frame" is a frame that we add to a trace although its address is in no
 * return-address slot.  The main case is the function that jumped to a detour.
 *
 * We can't report such a frame by skipping the kernel's step, because an fexit program on
 * unwind_next_frame() would run the step anyway.  So we make the step read the address from a fake
 * stack of two words: the fields end and next_sp of state->stack_info itself.
 *
 * Meanwhile the real stack pointer is kept in two halves: the low half in the hint, and the high
 * half in stack_info.type.  If the following step runs without our hook, it runs off the fake stack
 * and the walk ends with an error.
 */
#define JF_HINT_INSERTED	4

/*
 * The hint for an inserted frame that holds a true return address, in place of a return hook.  The
 * word of the real stack just below the frame's sp is the one that the hook has overwritten.
 */
#define JF_HINT_UNHOOKED	(JF_HINT_INSERTED | 1)

/*
 * May a step that was given @hint insert a frame?  The frame for a detour doesn't advance sp, so a
 * walk that inserted one after another might never end.
 */
static inline bool jf_may_insert(u32 hint)
{
	return !(hint & JF_HINT_INSERTED) || hint == JF_HINT_UNHOOKED;
}

/*
 * Switch @state to the fake stack, so that the kernel's step reports a frame at @ip.  The walk will
 * continue on the real stack at @sp, with @hint.  Returns the address of the word that holds @ip,
 * at which the caller must aim the kernel's step; or NULL if @sp is on no valid stack.
 */
static inline unsigned long *jf_insert_frame(struct unwind_state *state, unsigned long ip,
					     unsigned long sp, u32 hint)
{
	struct stack_info *info = &state->stack_info, next;

	/*
	 * If sp is on another stack, mark that stack as visited, and refuse one that already is.
	 * The kernel makes the same check, so that a walk can't loop.
	 */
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
	jf_clear_hint(state);
	jf_leave_hint(state, sp, JF_HINT_INSERTED | hint);
	state->ip = 0;
	state->regs = NULL;
	return (unsigned long *)&info->next_sp;
}

/*
 * Is @state on the fake stack of an inserted frame?  If so, state->ip is 0 until the kernel has
 * made its step, and is the inserted address afterwards.
 */
static inline bool jf_is_inserted(const struct unwind_state *state)
{
	return !unwind_done((struct unwind_state *)state) &&
	       (const void *)state->stack_info.begin == &state->stack_info.end;
}

/* @state is at an inserted frame.  Return the real stack pointer. */
static inline unsigned long jf_inserted_sp(const struct unwind_state *state)
{
	return (unsigned long)state->stack_info.type << 32 |
	       ((u32)(state->stack_mask >> JF_HINT_SHIFT) & ~JF_HINT_FLAGS);
}

/*
 * Switch @state from an inserted frame's fake stack back to the real stack.  Stores the real stack
 * pointer in *@sp, and returns the hint's flags.
 */
static inline u32 jf_leave_inserted(struct unwind_state *state, unsigned long *sp)
{
	u32 hint = state->stack_mask >> JF_HINT_SHIFT;

	*sp = jf_inserted_sp(state);
	jf_clear_hint(state);
	if (jf_get_stack_info(*sp, state->task, &state->stack_info, NULL))
		state->error = true;
	return hint & JF_HINT_FLAGS;
}

/* Return the stack address from which the kernel read state->ip, which is a return address. */
static inline unsigned long jf_current_slot(const struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	return state->sp - sizeof(long);
#else
	return state->bp ? (unsigned long)(state->bp + 1) : 0;
#endif
}

/*
 * The rule for code that has no frame and whose return address is at sp, such as a return thunk.
 * It has JITFRAME_AT_ENTRY because the address may be a function's first byte: a retpoline jumps by
 * putting its target on the stack and returning.
 */
#define JF_RETURN_RULE ((const struct jf_rule){				\
	.row = { .base = JITFRAME_SP, .cfa = sizeof(long) },		\
	.flags = JITFRAME_LISTED | JITFRAME_AT_ENTRY,			\
})

/*
 * Find @frame's caller with jf_apply_rule(), within the bounds of the stack that holds @frame->sp.
 * After an interrupt, that may be a stack which the walk in @state hasn't entered yet.
 */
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
	/*
	 * The frame-pointer unwinder needs a whole frame record on the stack: the return address
	 * and the word below it.  After a stack overflow, the return address may be the lowest
	 * word.
	 */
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
	JF_GATE_STEP,	/* on unwind_next_frame(): corrects each step, for hook=ftrace */
	JF_GATE_KPROBE,	/* on kprobe_ftrace_handler(): does our kprobe's work, for hook=auto */
	JF_GATE_TEXT,	/* on __kernel_text_address(): lets a walk continue into a region */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	JF_GATE_START,	/* on __unwind_start(): corrects a walk's first step from registers */
#endif
	JF_NR_GATES
};

/* The gates' entry points, in gates_64.S.  Kernels with call-depth tracking use *_counted. */
extern const char jf_step_gate[], jf_kprobe_gate[], jf_text_gate[], jf_start_gate[];
extern const char jf_step_gate_counted[], jf_kprobe_gate_counted[], jf_text_gate_counted[],
		  jf_start_gate_counted[];

int jf_gate_use(enum jf_gate gate, bool on);
bool jf_gate_is_on(enum jf_gate gate);

/* kprobe_hook.c.  jf_kprobe is global because the gates read it. */
extern struct kprobe jf_kprobe;

int jf_kprobe_start(void);
int jf_kprobe_stop(void);
bool jf_kprobe_is_on(void);
bool jf_kprobe_handle(struct pt_regs *regs);

/* text.c */
bool jf_is_our_text(unsigned long addr);
int jf_accept_as_text(unsigned long addr);

/* thunks.c */

/* How an interrupted thunk ends, as jf_follow_thunk() finds. */
enum jf_thunk {
	JF_NO_THUNK,
	JF_THUNK_RETURNS,	/* it returns to the address stored at the updated frame->sp */
	JF_THUNK_JUMPS,		/* it jumps to the updated frame->ip, with the updated frame->sp */
};

extern bool jf_has_its_thunks;
extern unsigned long jf_plain_text_size;

void jf_thunks_init(void);
bool jf_is_its_thunk(unsigned long addr);
bool jf_in_thunk(unsigned long ip);
enum jf_thunk jf_follow_thunk(struct jitframe_frame *frame);

#endif /* _JF_ARCH_X86_UNWINDER_H */
