/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of the x86 unwinders. */
#ifndef _JF_ARCH_X86_UNEXPORTED_H
#define _JF_ARCH_X86_UNEXPORTED_H

#include <linux/kprobes.h>

#include "compat/imports.h"

static inline int jf_get_stack_info(unsigned long sp, struct task_struct *task,
				    struct stack_info *info, unsigned long *visited)
{
	return jf_call(get_stack_info)((void *)sp, task, info, visited);
}

/* Does the stock ORC unwinder have a layout for this generated instruction? */
static inline bool jf_orc_knows(unsigned long addr)
{
	return jf_call(ftrace_ops_trampoline)(addr) || jf_call(bpf_has_frame_pointer)(addr);
}

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
static __always_inline bool jf_is_graph_hook(unsigned long ip)
{
	return ip == (unsigned long)jf_kernel.return_to_handler;
}

/* Returns the hook's own address if the graph tracer has no further record of @slot. */
static inline unsigned long jf_undo_graph_hook(struct unwind_state *state, unsigned long *slot)
{
	const unsigned long hook = (unsigned long)jf_kernel.return_to_handler;

	if (!state->task->ret_stack)
		return hook;
	return jf_call(ftrace_graph_ret_addr)(state->task, &state->graph_idx, hook, slot);
}
#else
static __always_inline bool jf_is_graph_hook(unsigned long ip)
{
	return false;
}

static inline unsigned long jf_undo_graph_hook(struct unwind_state *state, unsigned long *slot)
{
	return 0;
}
#endif

static inline bool jf_is_rethook(unsigned long ip)
{
	return ip == (unsigned long)jf_kernel.arch_rethook_trampoline;
}

/* Returns 0 if the task has no further rethook for @slot. */
static inline unsigned long jf_undo_rethook(struct unwind_state *state, unsigned long *slot)
{
	return jf_call(rethook_find_ret_addr)(state->task, (unsigned long)slot, &state->kr_cur);
}

/* The unexported parts of optimised kprobes. */

/* The size of the code that starts every buffer, and calls the handler. */
static inline u32 jf_optprobe_template_size(void)
{
	return jf_kernel.optprobe_template_end - jf_kernel.optprobe_template_entry;
}

/* With CONFIG_OPTPROBES, every aggregate kprobe is part of an optimized_kprobe.  Else NULL. */
static inline const struct optimized_kprobe *jf_optimized_kprobe(const struct kprobe *probe)
{
	if ((const void *)probe->pre_handler != jf_kernel.aggr_pre_handler)
		return NULL;
	return container_of(probe, struct optimized_kprobe, kp);
}


/* Where vmlinux's retpolines and return thunks start.  Returns their size, which may be 0. */
static inline unsigned long jf_thunk_section(unsigned long *start)
{
	/* Kernels that don't mark the end have the static calls' trampolines next. */
	const u8 *end = jf_kernel.__indirect_thunk_end ?: jf_kernel.__static_call_text_start;
	const u8 *first = jf_kernel.__x86_indirect_thunk_rax;

	*start = (unsigned long)first;
	return first && end > first && end - first <= 2 * PAGE_SIZE ? end - first : 0;
}

/*
 * Zen 3 and 4 return through srso_alias_return_thunk, which calls srso_alias_safe_ret just before
 * it.  The linker puts those two at the end of the entry code, far from the other thunks.  Give
 * where they start, and return their size up to and including the call; or 0.
 */
static inline unsigned long jf_srso_alias_section(unsigned long *start)
{
	const u8 *first = jf_kernel.srso_alias_safe_ret, *last = jf_kernel.srso_alias_return_thunk;

	*start = (unsigned long)first;
	return first && last > first && last - first <= SMP_CACHE_BYTES ? last + 1 - first : 0;
}

/* Do functions jump to @at in place of a return? */
static inline bool jf_returns_through(const u8 *at)
{
	return jf_kernel.x86_return_thunk && at == *jf_kernel.x86_return_thunk;
}

#endif /* _JF_ARCH_X86_UNEXPORTED_H */
