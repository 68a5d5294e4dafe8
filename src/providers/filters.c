// SPDX-License-Identifier: GPL-2.0
/*
 * Record which process a classic BPF filter belongs to, and whether it is a seccomp filter or a
 * socket filter.  The kernel keeps no link from a filter to its process.
 */
#include <linux/cgroup.h>

#include "compat/bpf.h"
#include "providers/providers.h"
#include "registry/registry.h"

/*
 * A service's first process often installs its filters and then exits, leaving them to its
 * children.  The pid then leads nowhere, but the cgroup still tells which service it is.
 */
static u64 cgroup_of(const struct task_struct *task)
{
	u64 id = 0;

#ifdef CONFIG_CGROUPS
	rcu_read_lock();
	id = cgroup_id(rcu_dereference(task->cgroups)->dfl_cgrp);
	rcu_read_unlock();
#endif
	return id;
}

/*
 * Fill in @filter to say that @task's process uses @prog for @use.  The process's name is copied
 * without a lock: if another thread is renaming it, at worst we get a mixture of the two names.
 */
static void describe(struct jf_filter *filter, const struct bpf_prog *prog,
		     const struct task_struct *task, enum jf_use use)
{
	*filter = (struct jf_filter){
		.pid = task->tgid,
		.length = prog->orig_prog ? prog->orig_prog->len : 0,
		.use = use,
		.cgroup = cgroup_of(task),
	};
	memcpy(filter->comm, task->group_leader->comm, sizeof(filter->comm) - 1);
}

/* Fill in @filter for @prog, which the JIT has just compiled for the current task. */
void jf_describe_new_filter(struct jf_filter *filter, const struct bpf_prog *prog)
{
	describe(filter, prog, current, jf_use_of_new_filter(prog));
}

/*
 * Record @task's process in the region of @prog.  Returns false if the region has a process
 * already, in which case the search skips the older seccomp filters under @prog.
 */
static bool record_holder(const struct bpf_prog *prog, const struct task_struct *task,
			  enum jf_use use)
{
	struct jf_filter filter;

	describe(&filter, prog, task, use);
	return jf_registry_set_filter((unsigned long)prog->bpf_func, &filter);
}

/*
 * A scan finds filters in BPF's packs, which don't say whose they are.  Search all processes, and
 * give each such filter to the oldest process that holds it.  This sleeps.
 */
void jf_describe_old_filters(void)
{
	jf_each_held_filter(record_holder);
}
