/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source of a live patch that replaces the one function named by the parameter target=.
 * jf_patch_a.c and jf_patch_b.c both include this file, so that tests can stack two patches.  Each
 * first defines TARGET, the default of target=.
 */
#include <linux/livepatch.h>
#include <linux/module.h>
#include <linux/sched/prio.h>

#include "calls.h"
#include "target.h"

#define SYSCALL		JFT_SYSCALL_PREFIX "sched_get_priority_min"
#define SLEEP_POLICY	4242

static char *target = TARGET;
module_param(target, charp, 0444);

static int patched_function(void)
{
	return 0;
}

/*
 * Replaces sched_get_priority_min().  A test passes SLEEP_POLICY to make a task sleep inside the
 * patch's code.
 */
static long patched_syscall(const struct pt_regs *regs)
{
	int policy = first_syscall_argument(regs);

	if (policy == SLEEP_POLICY)
		jft_sleep();
	return policy == SCHED_FIFO || policy == SCHED_RR;
}

static struct klp_func funcs[] = { { .old_name = TARGET, .new_func = patched_function }, {} };
static struct klp_object objects[] = { { .funcs = funcs }, {} };
static struct klp_patch patch = { .mod = THIS_MODULE, .objs = objects };

static int __init patch_init(void)
{
	bool syscall = !strcmp(target, SYSCALL);

	objects[0].name = strstarts(target, "jft_") ? "jf_target" : NULL;
	funcs[0].old_name = target;
	funcs[0].new_func = syscall ? (void *)patched_syscall : (void *)patched_function;
	return klp_enable_patch(&patch);
}

static void __exit patch_exit(void)
{
}

module_init(patch_init);
module_exit(patch_exit);
MODULE_DESCRIPTION("A live patch for jitframe's tests");
MODULE_LICENSE("GPL");
MODULE_INFO(livepatch, "Y");
