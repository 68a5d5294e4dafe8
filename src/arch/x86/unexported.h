/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of the x86 unwinders. */
#ifndef _JF_ARCH_X86_COMPAT_UNWIND_H
#define _JF_ARCH_X86_COMPAT_UNWIND_H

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

#endif /* _JF_ARCH_X86_COMPAT_UNWIND_H */
