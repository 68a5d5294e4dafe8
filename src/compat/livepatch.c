// SPDX-License-Identifier: GPL-2.0
#include <linux/livepatch.h>

#include "compat/imports.h"
#include "compat/modules.h"

bool jf_task_is_on_cpu(const struct task_struct *task)
{
	return jf_call(task_curr)(task);
}

#ifdef CONFIG_LIVEPATCH
/*
 * While @examine runs, @task can't start or stop running, and no transition begins or ends.
 * Returns the result of @examine, or -EINTR if the caller is killed while it waits for klp_mutex.
 */
int jf_with_task_pinned(struct task_struct *task, task_call_f examine, void *data)
{
	int ret = mutex_lock_killable(jf_kernel.klp_mutex);

	if (ret)
		return ret;
	ret = jf_call(task_call_func)(task, examine, data);
	mutex_unlock(jf_kernel.klp_mutex);
	return ret;
}

/* Return the klp_func, of any loaded patch, whose replacement function contains @ip; or NULL. */
static const struct klp_func *replacement_at(unsigned long ip)
{
	const struct klp_object *object;
	const struct klp_patch *patch;
	const struct klp_func *func;

	lockdep_assert_held(jf_kernel.klp_mutex);
	list_for_each_entry(patch, jf_kernel.klp_patches, list)
		klp_for_each_object(patch, object)
			klp_for_each_func(object, func)
				if (!func->nop &&
				    ip - (unsigned long)func->new_func < func->new_size)
					return func;
	return NULL;
}

/*
 * If @ip is in a function that a live patch has brought, copy the name of the function that it
 * replaces to @name.  Otherwise make @name empty.  Returns 0, or -EINTR if the caller is killed.
 */
int jf_livepatch_replaced_name(unsigned long ip, char *name, size_t size)
{
	int err = mutex_lock_killable(jf_kernel.klp_mutex);
	const struct klp_func *func;

	if (err)
		return err;
	func = replacement_at(ip);
	strscpy(name, func ? func->old_name : "", size);
	mutex_unlock(jf_kernel.klp_mutex);
	return 0;
}

static bool has_function(const struct klp_patch *patch, unsigned long ip)
{
	/* When patches are stacked, the function to be replaced is the previous patch's. */
	const struct klp_func *previous = patch->enabled ? replacement_at(ip) : NULL;
	const struct klp_object *object;
	const struct klp_func *func;

	klp_for_each_object(patch, object)
		klp_for_each_func(object, func)
			if (ip - (unsigned long)func->old_func < func->old_size ||
			    ip - (unsigned long)func->new_func < func->new_size ||
			    (previous && func->old_func && previous->old_func == func->old_func))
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

int jf_livepatch_replaced_name(unsigned long ip, char *name, size_t size)
{
	*name = '\0';
	return 0;
}
#endif
