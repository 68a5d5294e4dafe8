// SPDX-License-Identifier: GPL-2.0
#include <linux/livepatch.h>

#include "compat/imports.h"
#include "compat/livepatch.h"

bool jf_task_is_on_cpu(const struct task_struct *task)
{
	return jf_call(task_curr)(task);
}

#ifdef CONFIG_LIVEPATCH
/* While @examine runs, @task can't start or stop running, and no transition begins or ends. */
int jf_with_task_pinned(struct task_struct *task, task_call_f examine, void *data)
{
	int ret;

	mutex_lock(jf_kernel.klp_mutex);
	ret = jf_call(task_call_func)(task, examine, data);
	mutex_unlock(jf_kernel.klp_mutex);
	return ret;
}

static bool has_function(const struct klp_patch *patch, unsigned long ip)
{
	const struct klp_object *object;
	const struct klp_func *func;

	klp_for_each_object(patch, object)
		klp_for_each_func(object, func)
			if (ip - (unsigned long)func->old_func < func->old_size ||
			    ip - (unsigned long)func->new_func < func->new_size)
				return true;
	return false;
}

/* Is @ip in a function that the transition under way replaces or brings? */
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip)
{
	const struct klp_patch *patch = *jf_kernel.klp_transition_patch;

	lockdep_assert_held(jf_kernel.klp_mutex);
	return patch && klp_patch_pending(task) && has_function(patch, ip);
}
#else
int jf_with_task_pinned(struct task_struct *task, task_call_f examine, void *data)
{
	return jf_call(task_call_func)(task, examine, data);
}

bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip)
{
	return false;
}
#endif
