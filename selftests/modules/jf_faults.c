// SPDX-License-Identifier: GPL-2.0
/*
 * jf_faults.ko injects one of three faults, chosen by its parameters: it makes selected allocations
 * fail, pauses an rmmod, or calls ftrace_kill().  It uses ftrace to intercept calls, so it needs no
 * kernel that was built with fault injection.
 */
#include <linux/delay.h>
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>

#include "lookup.h"

DEFINE_LOOKUP();
IMPORT(ftrace_kill);

static char *kill_at;
module_param(kill_at, charp, 0444);
MODULE_PARM_DESC(kill_at, "Call ftrace_kill() \"now\", or at the next call of the named function");

static unsigned long callers[2] = { 0, ULONG_MAX };
module_param_array(callers, ulong, NULL, 0644);
MODULE_PARM_DESC(callers, "START,END: affect only allocations that are called from this range");

static int pid, skip, fail;
module_param(pid, int, 0644);
MODULE_PARM_DESC(pid, "If not 0, affect only calls inside this task's delete_module()");
module_param(skip, int, 0644);
MODULE_PARM_DESC(skip, "Let this many more allocations succeed before any fails");
module_param(fail, int, 0644);
MODULE_PARM_DESC(fail, "Make this many allocations fail, once skip has reached 0");

static bool pauses, paused;
module_param(pauses, bool, 0444);
MODULE_PARM_DESC(pauses, "Fail nothing, but pause pid's rmmod at each cancel_delayed_work_sync()");
module_param(paused, bool, 0644);
MODULE_PARM_DESC(paused, "Set while the rmmod is paused; write 0 to let it continue");

static bool hold;
module_param(hold, bool, 0644);
MODULE_PARM_DESC(hold, "While this is set, an allocation that is about to fail sleeps");

static notrace void *no_memory(void)
{
	while (READ_ONCE(hold))
		msleep(20);
	return NULL;
}

static bool in_its_rmmod(void)
{
	return pid == current->pid && in_task() &&
	       syscall_get_nr(current, task_pt_regs(current)) == __NR_delete_module;
}

static void on_allocation(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *fregs)
{
	if (!fail || parent_ip < callers[0] || parent_ip >= callers[1] || (pid && !in_its_rmmod()))
		return;
	if (skip) {
		skip--;
		return;
	}
	fail--;
	redirect_call(fregs, no_memory);
}

static bool in_pause;

static bool pause_and_cancel(struct delayed_work *work)
{
	bool was_pending;

	in_pause = true;
	WRITE_ONCE(paused, true);
	while (READ_ONCE(paused) && READ_ONCE(pid))
		msleep(20);
	was_pending = cancel_delayed_work_sync(work);
	in_pause = false;
	return was_pending;
}

static void on_cancel(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *fregs)
{
	if (in_its_rmmod() && !in_pause)
		redirect_call(fregs, pause_and_cancel);
}

static void on_last_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			 struct ftrace_regs *fregs)
{
	CALL(ftrace_kill)();
}

static struct ftrace_ops tracer;

/*
 * Add the three allocation functions to the tracer's filter.  Newer kernels have the _noprof names
 * instead of the first three, so exactly three names must be found.
 */
static int add_allocators(void)
{
	static const char *const names[] = {
		"__kmalloc", "kmalloc_trace", "kvmalloc_node",
		"__kmalloc_noprof", "__kmalloc_cache_noprof", "__kvmalloc_node_noprof",
	};
	unsigned int i, found = 0;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		found += !add_to_filter(&tracer, names[i]);
	return found == 3 ? 0 : -ENOENT;
}

static int __init faults_init(void)
{
	int err;

	if (!BIND(ftrace_kill))
		return -ENOENT;
	if (kill_at && !strcmp(kill_at, "now")) {
		CALL(ftrace_kill)();
		return 0;
	}
	if (kill_at) {
		tracer.func = on_last_call;
		err = add_to_filter(&tracer, kill_at);
	} else {
		tracer.func = pauses ? on_cancel : on_allocation;
		tracer.flags = JFT_REDIRECTS;
		err = pauses ? add_to_filter(&tracer, "cancel_delayed_work_sync") :
			       add_allocators();
	}
	err = err ?: register_ftrace_function(&tracer);
	if (err)
		ftrace_free_filter(&tracer);
	return err;
}

static void __exit faults_exit(void)
{
	unregister_ftrace_function(&tracer);
	ftrace_free_filter(&tracer);
}

module_init(faults_init);
module_exit(faults_exit);
MODULE_DESCRIPTION("Inject faults for jitframe's tests");
MODULE_LICENSE("GPL");
