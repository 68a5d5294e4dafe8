// SPDX-License-Identifier: GPL-2.0
/*
 * Walk a task's stack by livepatch's rules, and report the frame at which the walk ended, so that
 * debugfs can show what blocks a live patch.  On arm64 those rules accept every frame record, and
 * consider a stack unreliable as soon as the walk comes to an exception's saved registers.
 */
#include <arch/hook.h>

#include "unwinder.h"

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

enum jf_walk_end jf_walk_reliably(struct task_struct *task,
				  bool (*visit)(unsigned long ip, void *data), void *data,
				  struct jf_walk_stop *stop)
{
	struct reliable reliable = { { .store = store }, visit, data, stop };

	*stop = (struct jf_walk_stop){};
	if (try_get_task_stack(task)) {
		jf_walk(&reliable.walk, consume, task, NULL);
		jf_put_task_stack(task);
	}
	return stop->exact ? JF_WALK_INTERRUPTED : JF_WALK_DONE;
}
