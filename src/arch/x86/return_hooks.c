// SPDX-License-Identifier: GPL-2.0
/*
 * Get a walk past return hooks in the cases where the kernel's own step fails.  return_hooks.h
 * defines the terms, and unwinder.h explains modes and inserted frames.
 *
 * The kernel undoes a hook inside unwind_next_frame(), and its caller uses the result before we run
 * again.  So we can't correct a result.  Instead we look at what the step is going to read.  If the
 * kernel would not find the true return address there, we insert a frame that has that address.
 */
#include <linux/uaccess.h>
#include <asm/perf_event.h>

#include "decode.h"
#include "return_hooks.h"

#define WORD	sizeof(long)

/*
 * The "pending" address is a return address that only the interrupted registers lead to.  The walk
 * needs it a few frames later, when those registers are out of reach.  So we keep it in the padding
 * after the flags of the unwind_state.  Four bytes are enough for an address in the top 2 GiB.
 */
#define PENDING_OFFSET	(offsetof(struct unwind_state, error) + sizeof(s32))

#ifdef CONFIG_UNWINDER_ORC
static_assert(offsetofend(struct unwind_state, full_regs) <= PENDING_OFFSET &&
	      offsetof(struct unwind_state, sp) == PENDING_OFFSET + sizeof(s32));
#else
static_assert(offsetofend(struct unwind_state, got_irq) <= PENDING_OFFSET &&
	      offsetof(struct unwind_state, bp) == PENDING_OFFSET + sizeof(s32));
#endif

static void set_pending(struct unwind_state *state, unsigned long ip)
{
	*(s32 *)((void *)state + PENDING_OFFSET) = ip >= __START_KERNEL_map ? ip : 0;
}

static unsigned long take_pending(struct unwind_state *state)
{
	const long ip = *(s32 *)((void *)state + PENDING_OFFSET);

	set_pending(state, 0);
	return ip;
}

/* rethook_find_ret_addr() fails for such a task, even if the task is waiting for a CPU. */
static bool is_refused(const struct task_struct *task)
{
	return task != current && task_is_running(task);
}

/* Return the mode in which a walk of @task starts. */
u32 jf_first_mode(struct task_struct *task)
{
	const bool has_rethooks = READ_ONCE(task->rethooks.first);

	if (has_rethooks && (is_refused(task) || jf_has_kretprobe_over_graph(task)))
		return JF_MODE_HOOKED | JF_MODE_CAREFUL;
	/* arch_rethook_trampoline has ORC data, but it makes no frame record. */
	if (jf_has_graph_hooks(task) || (has_rethooks && IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)))
		return JF_MODE_HOOKED;
	return JF_MODE_PLAIN;
}

/* Return the address to which the origin in @row leads, given the interrupted @regs; or 0. */
static unsigned long read_origin(const struct jf_return_code *code, const struct jf_return_row *row,
				 const struct pt_regs *regs)
{
	const struct jf_origin origin = row->origins[0];
	const struct rethook_node *node;
	unsigned long value;

	/* With PERF_EFLAGS_EXACT, regs->ip is from a PEBS record, and the CPU has run on since. */
	if (!regs || !row->nr_origins || origin.reg == JF_SP ||
	    READ_ONCE_NOCHECK(regs->flags) & PERF_EFLAGS_EXACT)
		return 0;
	value = jf_read_register(regs, origin.reg) + origin.offset;
	if (code->role != JF_LINKS_RETHOOK)
		return value;
	node = container_of((const struct llist_node *)value, struct rethook_node, llist);
	return get_kernel_nofault(value, &node->ret_addr) ? 0 : value;
}

/*
 * The walk has come to code that was interrupted at @ip, with @regs, which may be NULL.  If that
 * code handles return hooks, the task's lists may be half changed, so check each later step.
 */
void jf_note_return_code(struct unwind_state *state, unsigned long ip, const struct pt_regs *regs)
{
	const struct jf_return_code *code = jf_return_code_at(ip);
	const struct jf_return_row *row;

	if (!code)
		return;
	jf_add_mode(state, JF_MODE_HOOKED | JF_MODE_CAREFUL |
			   (code->role == JF_PUSHES_GRAPH_HOOK ? JF_MODE_PUSHING : 0));
	row = jf_return_row_at(ip);
	set_pending(state, row ? read_origin(code, row, regs) : 0);
}

/*
 * Is @ip the first instruction of a BPF trampoline that is called from a traced function's entry?
 * ftrace_regs_caller enters such a trampoline by pushing the trampoline's address and executing a
 * ret.  So @ip can be on the stack like a return address, although no call precedes it.
 */
static bool starts_trampoline(unsigned long ip)
{
	struct jf_rule rule;

	return jf_may_be_in_region(ip) && !jf_hook_find_rule(ip, true, &rule) && !rule.resume &&
	       rule.flags & JITFRAME_AT_ENTRY && rule.row.base == JITFRAME_SP &&
	       rule.row.cfa == WORD;
}

/*
 * jf_follow_thunk() for a step of the walk in @state.  If the code is going to return, look at
 * where to.  A return into a BPF trampoline is really a jump.  A return thunk changes no general
 * register, so if it returns into the code for return hooks, @frame->regs are valid there too.
 */
enum jf_thunk jf_follow_to_target(struct unwind_state *state, struct jitframe_frame *frame)
{
	const enum jf_thunk end = jf_follow_thunk(frame);
	struct jf_caller caller;
	unsigned long target;

	if (end != JF_THUNK_RETURNS || jf_hook_apply_rule(state, &JF_RETURN_RULE, frame, &caller))
		return end;
	target = jf_read_stack(caller.ip_slot);
	if (!starts_trampoline(target)) {
		jf_note_return_code(state, target, frame->regs);
		return end;
	}
	frame->ip = target;
	frame->sp = caller.sp;
	return JF_THUNK_JUMPS;
}

/*
 * @frame is in @code.  If it was interrupted in the last instructions of ftrace_regs_caller, on the
 * way into a BPF trampoline, move @frame to that trampoline and return true.  The kernel's unwind
 * data would show the trampoline's address as a return address.
 */
bool jf_skip_to_trampoline(struct unwind_state *state, struct jitframe_frame *frame,
			   const struct jf_return_code *code)
{
	struct jitframe_frame ahead = *frame;

	if (code->role != JF_CALLS_TRACERS || !frame->regs || !frame->exact || !jf_hook_is_live() ||
	    jf_follow_to_target(state, &ahead) != JF_THUNK_JUMPS || !starts_trampoline(ahead.ip))
		return false;
	*frame = ahead;
	return true;
}

/* Return the address that the kernel's step is going to report for @next. */
static unsigned long kernel_finds(const struct unwind_state *state, const struct jf_next_step *next)
{
	struct llist_node *rethook_cursor = state->kr_cur;
	int graph_cursor = state->graph_idx;
	unsigned long ip;

	ip = jf_undo_graph_hook(state->task, next->ip, next->key, &graph_cursor);
	if (!jf_is_kretprobe_hook(ip))
		return ip;
	if (is_refused(state->task))
		return 0;
	return jf_undo_rethook(state->task, next->key, &rethook_cursor);
}

/*
 * Mark the walk unreliable because of a return hook.  JF_MODE_DISTRUSTED makes jf_walk_reliably()
 * return JF_WALK_HOOKED, so that the debugfs file "blockers" can give the hook as the reason.
 */
static void distrust(struct unwind_state *state)
{
	state->error = true;
	jf_add_mode(state, JF_MODE_DISTRUSTED);
}

/* We can't prove the true return address.  The kernel's step may end the walk, or skip a frame. */
static void give_up(struct unwind_state *state)
{
	if (!(*jf_mode(state) & JF_MODE_GAVE_UP))
		jf_count(JF_MISS_RETURN_HOOK);
	jf_add_mode(state, JF_MODE_GAVE_UP);
	distrust(state);
}

/* Make the next step arrive at @ip with the registers of @caller, or give up if @ip is 0. */
static bool arrive_at(struct unwind_state *state, unsigned long ip, const struct jf_caller *caller)
{
	if (!ip || !jf_insert_caller(state, ip, caller, JF_HINT_UNHOOKED)) {
		give_up(state);
		return false;
	}
	jf_count(JF_HIT_RETURN_HOOK);
	return true;
}

/* Would the kernel's step from @state arrive reliably at @ip, with @caller's stack pointer? */
static bool kernel_arrives_at(struct unwind_state *state, unsigned long ip,
			      const struct jf_caller *caller)
{
	struct jf_next_step next;

	return jf_peek_step(state, true, &next) && !next.is_unreliable &&
	       next.caller.sp == caller->sp && kernel_finds(state, &next) == ip;
}

/*
 * Find the address at which the trampoline @code is going to continue, from @frame and its @row.
 * Store the registers that the hooked function's caller will then have in @caller.  Returns 0 if
 * there is no proof.
 */
static unsigned long find_continuation(struct unwind_state *state,
				       const struct jitframe_frame *frame,
				       const struct jf_return_code *code,
				       const struct jf_return_row *row, struct jf_caller *caller)
{
	/* A slot just below sp may be on no stack yet, but only its address is used then. */
	*caller = (struct jf_caller){ .ip_slot = frame->sp + row->slot, .bp = frame->bp };
	caller->sp = caller->ip_slot + WORD;
	if (row->nr_origins && row->origins[0].reg == JF_SP)
		return jf_hook_apply_rule(state, &JF_RETURN_RULE, frame, caller) ?
		       0 : jf_read_stack(caller->ip_slot);
	/*
	 * If no register has the return address, use the trampoline's own address, which makes
	 * jf_true_return() search the task's lists.  But don't search if the walk has passed
	 * through function_graph_enter().  Our entry may have just been popped, and an interrupt
	 * may be pushing a new entry in its place.  The new entry keeps our key until its own key
	 * is written, so the search could return another call's address.
	 */
	return take_pending(state) ?: *jf_mode(state) & JF_MODE_PUSHING ? 0 : code->start;
}

/*
 * @frame is in @code.  If that is a trampoline to which a hooked function has returned, and the
 * kernel can't find the function's caller from there, make the next step arrive at that caller.
 * Returns true if that was done.
 */
bool jf_leave_trampoline(struct unwind_state *state, const struct jitframe_frame *frame,
			 const struct jf_return_code *code)
{
	const struct jf_return_row *row;
	struct jf_caller caller;
	unsigned long ip = 0;

	if ((code->role != JF_GRAPH_TRAMPOLINE &&
	     (code->role != JF_RETHOOK_TRAMPOLINE || frame->ip != code->start)) ||
	    !jf_hook_is_live())
		return false;
	row = jf_return_row_at(frame->ip);
	if (row) {
		ip = find_continuation(state, frame, code, row, &caller);
		ip = jf_true_return(state->task, ip, caller.ip_slot);
	}
	if (ip && kernel_arrives_at(state, ip, &caller))
		return false;
	if (READ_ONCE(jf_cautious))
		distrust(state);
	return arrive_at(state, ip, &caller);
}

/* If the next step is going to read a return hook that the kernel can't undo, undo it ourselves. */
void jf_undo_next_hook(struct unwind_state *state)
{
	struct jf_next_step next;
	unsigned long ip, stock;

	if (jf_is_inserted(state) || !jf_peek_step(state, false, &next) ||
	    !jf_is_return_hook(next.ip) || !jf_hook_is_live())
		return;
	ip = jf_true_return(state->task, next.ip, next.caller.ip_slot);
	/* A rethook that is in no list is the one that rethook_hook() was about to link. */
	if (!ip && jf_is_kretprobe_hook(next.ip))
		ip = jf_true_return(state->task, take_pending(state), next.caller.ip_slot);
	stock = kernel_finds(state, &next);
	if ((ip && ip == stock) || !jf_peek_step(state, true, &next))
		return;

	state->error |= next.is_unreliable;
	/*
	 * With cautious=1, keep a walk unreliable that the kernel would end here.  If a kretprobe
	 * has replaced a graph hook, the kernel goes on from return_to_handler instead.  Our kprobe
	 * can be the cause of that order, because it registers the ftrace_ops that all kprobes
	 * share.  Loading jitframe must not stall a live patch, so that walk stays reliable.
	 */
	if (!stock && READ_ONCE(jf_cautious))
		distrust(state);
	arrive_at(state, ip, &next.caller);
}

/*
 * @state is at an inserted frame.  Return true if that frame stands for a return hook, and the dump
 * is going to stop at the hook's word.  The dump stops only at addresses of code, and an interrupt
 * or return_to_handler may have overwritten the word since the function returned.
 */
bool jf_dump_can_use_hook(const struct unwind_state *state)
{
	const unsigned long slot = jf_inserted_sp(state) - sizeof(long);
	struct stack_info stack;
	unsigned long word;

	if ((state->stack_mask >> JF_HINT_SHIFT & JF_HINT_FLAGS) != JF_HINT_UNHOOKED ||
	    jf_get_stack_info(slot, state->task, &stack, NULL))
		return false;
	word = jf_read_stack(slot);
	return word == state->ip || jf_return_code_at(word);
}
