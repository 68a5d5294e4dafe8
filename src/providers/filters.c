// SPDX-License-Identifier: GPL-2.0
/* Whose a classic filter is.  The kernel keeps no record of that. */
#include "compat/bpf.h"
#include "providers/providers.h"
#include "registry/registry.h"

/* Another thread may be renaming the process, which at worst mixes two names. */
static void describe(struct jf_filter *filter, const struct bpf_prog *prog,
		     const struct task_struct *task, enum jf_use use)
{
	*filter = (struct jf_filter){
		.pid = task->tgid,
		.length = prog->orig_prog ? prog->orig_prog->len : 0,
		.use = use,
	};
	memcpy(filter->comm, task->group_leader->comm, sizeof(filter->comm) - 1);
}

/* The current task has just had @prog compiled. */
void jf_describe_new_filter(struct jf_filter *filter, const struct bpf_prog *prog)
{
	describe(filter, prog, current, jf_use_of_new_filter(prog));
}

static bool credit_holder(const struct bpf_prog *prog, const struct task_struct *task,
			  enum jf_use use)
{
	struct jf_filter filter;

	describe(&filter, prog, task, use);
	return jf_registry_set_filter((unsigned long)prog->bpf_func, &filter);
}

/* Each that a scan has found goes to the oldest process that has it.  It sleeps. */
void jf_describe_old_filters(void)
{
	jf_each_held_filter(credit_holder);
}
