// SPDX-License-Identifier: GPL-2.0
/*
 * Find a function's true return address in a task's lists of return hooks.  return_hooks.h defines
 * the terms.  All functions here work in any context.
 *
 * One return may be hooked several times, by several tracers or because of tail calls.  Every hook
 * but the first then saves a trampoline's address.  So whatever the order of the hooks was, the
 * true address is in the oldest entry for that key in one of the two lists.
 */
#include "compat/return_hooks.h"

/* One entry of a task's list of kretprobe hooks. */
struct entry {
	unsigned long key, saved;
};

#ifdef CONFIG_KRETPROBE_ON_RETHOOK
#define list_of(task)	(&(task)->rethooks)

static struct entry read_entry(const struct llist_node *link)
{
	const struct rethook_node *node = container_of(link, struct rethook_node, llist);

	return (struct entry){ READ_ONCE(node->frame), READ_ONCE(node->ret_addr) };
}
#else
#define list_of(task)	(&(task)->kretprobe_instances)

static struct entry read_entry(const struct llist_node *link)
{
	const struct kretprobe_instance *instance;

	instance = container_of(link, struct kretprobe_instance, llist);
	return (struct entry){ (unsigned long)READ_ONCE(instance->fp),
			       (unsigned long)READ_ONCE(instance->ret_addr) };
}
#endif

static unsigned long count_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/*
 * Only a task itself changes its lists.  Return true if @task can't have done so since
 * count_switches() returned @switches: it is the current task, or it has stayed off every CPU.
 */
static bool has_not_run(const struct task_struct *task, unsigned long switches)
{
	if (task == current)
		return true;
	/* Read the list before on_cpu, which prepare_task() sets before the task can change it. */
	smp_rmb();
#ifdef CONFIG_SMP
	/* __schedule() counts a switch before finish_task() clears on_cpu with a release store. */
	if (smp_load_acquire(&task->on_cpu))
		return false;
#endif
	return count_switches(task) == switches;
}

/*
 * Return the address that the oldest of @task's kretprobe hooks for @key has saved.  If @key is 0,
 * look for a hook that has saved the graph hook instead.  Returns 0 if there is no such hook.
 *
 * rethook_find_ret_addr() refuses every other task that is runnable.  This function refuses a task
 * only if it really runs during the search.  An entry is freed no sooner than an RCU grace period
 * after it has left its list, so an entry that was in the list with preemption off can be read.
 */
static unsigned long find_kretprobe_hook(struct task_struct *task, unsigned long key)
{
	const unsigned long switches = count_switches(task);
	const struct llist_node *link;
	unsigned long found = 0;
	bool is_stable;

	preempt_disable_notrace();
	/* Read the count of switches before the list.  has_not_run() has the other barrier. */
	smp_rmb();
	for (link = READ_ONCE(list_of(task)->first);
	     (is_stable = has_not_run(task, switches)) && link; link = READ_ONCE(link->next)) {
		const struct entry entry = read_entry(link);

		if (key ? entry.key == key : jf_is_graph_hook(entry.saved))
			found = entry.saved;
	}
	preempt_enable_notrace();
	return is_stable ? found : 0;
}

/*
 * Return the address that the oldest of @task's graph hooks for @key has saved, or 0.
 *
 * ftrace_push_return_trace() makes a new entry visible before it writes the entry's key.  For a few
 * instructions, the newest entry has a new address and the key of an earlier call.  If a hooked
 * function that is still running has that key too, its own entry is the older one.
 */
static unsigned long find_graph_hook(struct task_struct *task, unsigned long key)
{
	unsigned long found = 0;
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	const unsigned long hook = (unsigned long)jf_kernel.return_to_handler;
	unsigned long saved;
	int cursor = 0;

	/* The cursor is 0 after the oldest entry.  Older kernels return that entry at once. */
	do {
		saved = jf_undo_graph_hook(task, hook, key, &cursor);
		if (saved != hook)
			found = saved;
	} while (saved != hook && cursor);
#endif
	return found;
}

/*
 * @ip is a return address of @task, and @key identifies its call.  If @ip is a return hook, return
 * the address at which the caller will really continue, or 0 if neither list has that address.
 * Otherwise return @ip.
 */
unsigned long jf_true_return(struct task_struct *task, unsigned long ip, unsigned long key)
{
	if (!jf_is_return_hook(ip))
		return ip;
	if (!key)
		return 0;
	if (jf_is_graph_hook(ip)) {
		ip = find_graph_hook(task, key);
		if (jf_is_kretprobe_hook(ip))
			ip = find_kretprobe_hook(task, key);
	} else {
		ip = find_kretprobe_hook(task, key);
		if (jf_is_graph_hook(ip))
			ip = find_graph_hook(task, key);
	}
	return jf_is_return_hook(ip) ? 0 : ip;
}

/*
 * The kernel's unwinders undo a graph hook first, and a kretprobe hook second.  Return true if
 * @task has a return for which that order is wrong, because a kretprobe hook replaced a graph hook.
 */
bool jf_has_kretprobe_over_graph(struct task_struct *task)
{
	return jf_has_graph_hooks(task) && find_kretprobe_hook(task, 0);
}
