// SPDX-License-Identifier: GPL-2.0
/*
 * Examine tasks and live patches in the way that livepatch does, for the debugfs files that show
 * which tasks would hold up a live patch.  compat/modules.h declares these functions.
 */
#include <linux/livepatch.h>

#include "compat/imports.h"
#include "compat/modules.h"

bool jf_task_is_on_cpu(const struct task_struct *task)
{
	return jf_call(task_curr)(task);
}

#ifdef CONFIG_LIVEPATCH
/*
 * Call @examine(@task, @data) through task_call_func(), with klp_mutex held.  While @examine runs,
 * @task can't start or stop running, and no livepatch transition can begin or end.  Returns the
 * result of @examine, or -EINTR if the caller is killed while it waits for klp_mutex.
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
 * If @ip is in one of a live patch's replacement functions, copy the name of the original function
 * to @name, a buffer of @size bytes.  Otherwise make @name empty.  Returns 0, or -EINTR if the
 * caller is killed while it waits for klp_mutex.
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

/* Return true if @ip is in a function that @patch replaces, or in one of its replacements. */
static bool patch_affects(const struct klp_patch *patch, unsigned long ip)
{
	/*
	 * If an earlier patch has already replaced the same kernel function, tasks are running the
	 * earlier patch's version.  So when @patch is being applied, that version counts as a
	 * function that @patch replaces.
	 */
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

/*
 * @ip is an address on the stack of @task.  Return true if it keeps @task from completing the
 * current livepatch transition: the task has not been switched yet, and @ip is in the old or the
 * new version of a patched function.  The caller holds klp_mutex.
 */
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip)
{
	const struct klp_patch *patch = *jf_kernel.klp_transition_patch;

	lockdep_assert_held(jf_kernel.klp_mutex);
	return patch && klp_patch_pending(task) && patch_affects(patch, ip);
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
