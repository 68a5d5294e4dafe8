// SPDX-License-Identifier: GPL-2.0
/*
 * jf_hooked.ko provides functions on which the tests put return hooks.  A write to the parameter
 * "run" calls jfh_outer(), which calls jfh_recursive() three deep.  That calls jfh_tail(), which
 * ends with a tail call of jfh_inner().  The text that is written says what jfh_inner() does:
 *
 * A number	Return at once.  The whole chain is called that many times.
 * dump		Call dump_stack().
 * sleep	Sleep until the task is killed.
 * yield	Stay runnable, and give up the CPU again and again until the task is killed.
 */
#include <linux/module.h>
#include <linux/sched/signal.h>

enum action { DUMP, SLEEP, YIELD, RETURN };

static const char *const action_names[] = { [DUMP] = "dump", [SLEEP] = "sleep", [YIELD] = "yield" };
static unsigned long sink;

static noinline __noclone int jfh_inner(enum action action)
{
	if (action == DUMP)
		dump_stack();
	while ((action == SLEEP || action == YIELD) && !fatal_signal_pending(current)) {
		set_current_state(action == SLEEP ? TASK_KILLABLE : TASK_RUNNING);
		schedule();
	}
	return READ_ONCE(sink);
}

static noinline __noclone int jfh_tail(enum action action)
{
	WRITE_ONCE(sink, action);
	return jfh_inner(action);
}

static noinline __noclone int jfh_recursive(enum action action, unsigned int depth)
{
	const int result = depth ? jfh_recursive(action, depth - 1) : jfh_tail(action);

	WRITE_ONCE(sink, result);
	return result;
}

static noinline __noclone void jfh_outer(enum action action)
{
	WRITE_ONCE(sink, jfh_recursive(action, 2));
}

static int jfh_run(const char *text, const struct kernel_param *param)
{
	int action = sysfs_match_string(action_names, text);
	unsigned int rounds = 1;

	if (action < 0 && kstrtouint(text, 0, &rounds))
		return -EINVAL;
	while (rounds--)
		jfh_outer(action < 0 ? RETURN : action);
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = jfh_run };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("Functions for jitframe's tests of return hooks");
MODULE_LICENSE("GPL");
