/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to a task's return hooks.
 *
 * A kretprobe, an fprobe or the function graph tracer "hooks" a return: it replaces a function's
 * return address with the address of a trampoline, and saves the replaced address in a list that
 * belongs to the task.  There are two trampolines, each with its own list.  A "graph hook" is
 * return_to_handler, whose list is task->ret_stack.  A "kretprobe hook" is arch_rethook_trampoline,
 * whose list is task->rethooks; or without CONFIG_KRETPROBE_ON_RETHOOK, __kretprobe_trampoline and
 * task->kretprobe_instances.  An fprobe uses one or the other, depending on the kernel.
 *
 * Each saved address has a "key" that identifies the call.  Depending on the architecture, the key
 * is either the stack address of the return address, or the frame pointer at the function's entry.
 */
#ifndef _JF_COMPAT_RETURN_HOOKS_H
#define _JF_COMPAT_RETURN_HOOKS_H

#include "compat/imports.h"

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
/*
 * The largest value of task->curr_ret_stack that means "no entries".  That field used to be the
 * index of the newest entry.  Since ret_stack became an array of words, it is the number of words.
 */
#define JF_EMPTY_RET_STACK	(__same_type(current->ret_stack, unsigned long *) ? 0 : -1)

static __always_inline bool jf_has_graph_hooks(const struct task_struct *task)
{
	return READ_ONCE(task->curr_ret_stack) > JF_EMPTY_RET_STACK && task->ret_stack;
}

static __always_inline bool jf_is_graph_hook(unsigned long ip)
{
	return ip == (unsigned long)jf_kernel.return_to_handler;
}

/*
 * Call ftrace_graph_ret_addr(), as the kernel's unwinders do: if @ip is the graph hook, return the
 * address that was saved under @key, and advance *@cursor.  Otherwise return @ip.
 */
static inline unsigned long jf_undo_graph_hook(struct task_struct *task, unsigned long ip,
					       unsigned long key, int *cursor)
{
	if (!jf_is_graph_hook(ip) || !task->ret_stack)
		return ip;
	return jf_call(ftrace_graph_ret_addr)(task, cursor, ip, (void *)key);
}
#else
static __always_inline bool jf_has_graph_hooks(const struct task_struct *task)
{
	return false;
}

static __always_inline bool jf_is_graph_hook(unsigned long ip)
{
	return false;
}

static inline unsigned long jf_undo_graph_hook(struct task_struct *task, unsigned long ip,
					       unsigned long key, int *cursor)
{
	return ip;
}
#endif

static __always_inline bool jf_is_kretprobe_hook(unsigned long ip)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return ip == (unsigned long)jf_kernel.arch_rethook_trampoline;
#else
	return ip == (unsigned long)jf_kernel.__kretprobe_trampoline;
#endif
}

static __always_inline bool jf_is_return_hook(unsigned long ip)
{
	return jf_is_graph_hook(ip) || jf_is_kretprobe_hook(ip);
}

unsigned long jf_true_return(struct task_struct *task, unsigned long ip, unsigned long key);
bool jf_has_kretprobe_over_graph(struct task_struct *task);

#endif /* _JF_COMPAT_RETURN_HOOKS_H */
