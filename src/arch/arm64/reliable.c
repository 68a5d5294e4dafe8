// SPDX-License-Identifier: GPL-2.0
/*
 * Walk a task's stack by livepatch's rules: for debugfs, which shows what blocks a live patch, and
 * for livepatch itself if the task has graph hooks.  On arm64 those rules accept every frame
 * record, and consider a stack unreliable as soon as the walk comes to an exception's registers.
 */
#include <arch/hook.h>

#include "compat/ftrace.h"
#include "hook/hook.h"
#include "unwinder.h"
#include "watch/watch.h"

struct reliable {
	struct jf_walk walk;
	bool (*visit)(unsigned long ip, void *data);
	void *data;
	struct jf_walk_stop *stop;
};

static bool store(struct jf_walk *walk, unsigned long ip)
{
	const struct reliable *reliable = container_of(walk, struct reliable, walk);

	*reliable->stop = (struct jf_walk_stop){ ip, walk->source == JF_FROM_REGS };
	return !reliable->stop->exact && reliable->visit(ip, reliable->data);
}

static bool consume(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, store);
}

/* jf_walk_reliably(), except that a corrupt frame record looks like the end of the stack. */
static enum jf_walk_end walk_until_exception(struct task_struct *task,
					     bool (*visit)(unsigned long ip, void *data),
					     void *data, struct jf_walk_stop *stop)
{
	struct reliable reliable = { { .store = store }, visit, data, stop };

	*stop = (struct jf_walk_stop){};
	if (try_get_task_stack(task)) {
		jf_walk(&reliable.walk, consume, task, NULL);
		jf_put_task_stack(task);
	}
	if (stop->exact)
		return JF_WALK_INTERRUPTED;
	return reliable.walk.hooks.gave_up ? JF_WALK_HOOKED : JF_WALK_DONE;
}

enum jf_walk_end jf_walk_reliably(struct task_struct *task,
				  bool (*visit)(unsigned long ip, void *data), void *data,
				  struct jf_walk_stop *stop)
{
	enum jf_walk_end end = walk_until_exception(task, visit, data, stop);

	if (end == JF_WALK_DONE && try_get_task_stack(task)) {
		if (jf_reliable_walk_fails(task))
			end = JF_WALK_LOST;
		jf_put_task_stack(task);
	}
	return end;
}

#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
struct buffer {
	unsigned long *entries;
	unsigned int size, length;
};

static bool append(unsigned long ip, void *data)
{
	struct buffer *buffer = data;

	if (buffer->length < buffer->size)
		buffer->entries[buffer->length] = ip;
	return ++buffer->length <= buffer->size;
}

/*
 * The replacement for stack_trace_save_tsk_reliable(), for a task that has graph hooks.  If the
 * task is inside return_to_handler, or a kretprobe has replaced a graph hook, the kernel's walk
 * lacks a function and is still marked reliable.  So replace the frames of a walk that the kernel
 * accepts, and fail if a hook can't be undone.
 */
static int jf_stack_trace_save_tsk_reliable(struct task_struct *task, unsigned long *entries,
					    unsigned int size)
{
	const int length = jf_original(TRACE_RELIABLE)(task, entries, size);
	struct buffer buffer = { entries, size };
	struct jf_walk_stop stop;

	if (length <= 0)
		return length;
	if (walk_until_exception(task, append, &buffer, &stop) != JF_WALK_DONE ||
	    buffer.length > size)
		return -EINVAL;
	return buffer.length;
}

/* The ftrace handler at the entry of stack_trace_save_tsk_reliable(task, entries, size). */
static void on_reliable_trace(struct ftrace_regs *call)
{
	if (!jf_is_redirection_test(JF_SITE_TRACE_RELIABLE, call) &&
	    jf_has_graph_hooks((const struct task_struct *)jf_arg(call, 0)))
		jf_redirect(call, jf_stack_trace_save_tsk_reliable);
}
#endif

void jf_reliable_watch(void)
{
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
	jf_sites_watch(JF_SITE_TRACE_RELIABLE, on_reliable_trace);
#endif
}
