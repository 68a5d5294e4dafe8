// SPDX-License-Identifier: GPL-2.0
/*
 * jf_bench.ko: the parts of the benchmark (helpers/bench.c) that must run in the kernel.  This file
 * has the device, the accounting of busy time, and the timing of jitframe_query().
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <jitframe/jitframe.h>

#include "bench_traces.h"
#include "lookup.h"

DEFINE_LOOKUP();

/*
 * The time that each CPU has spent outside its idle task, or in softirqs, measured from
 * tracepoints.  The kernel's own idle accounting counts ticks, which is too coarse.
 */
static DEFINE_PER_CPU(u64, busy_since);
static DEFINE_PER_CPU(u64, busy_total);

static void set_busy(bool busy)
{
	u64 now = ktime_get_mono_fast_ns(), since = this_cpu_xchg(busy_since, busy ? now : 0);

	if (since)
		this_cpu_add(busy_total, now - since);
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next)
{
	set_busy(!is_idle_task(next));
}

static void on_softirq(void *entering)
{
	if (is_idle_task(current))
		set_busy(entering);
}

static const struct probe {
	const char *tracepoint;
	void *function;
	void *data;
} probes[] = {
	{ "__tracepoint_sched_switch", on_switch },
	{ "__tracepoint_softirq_entry", on_softirq, (void *)true },
	{ "__tracepoint_softirq_exit", on_softirq },
};

static u64 busy_time(void)
{
	u64 busy = 0;
	int cpu;

	preempt_disable();
	set_busy(true);
	preempt_enable();
	for_each_online_cpu(cpu)
		busy += per_cpu(busy_total, cpu);
	return busy;
}

/*
 * Time jitframe_query() on each of @call's addresses.  The function is found with symbol_get(),
 * because linking to it would pin jitframe, which the benchmark loads and unloads while this module
 * stays loaded.
 */
static int look_up(struct jfb_call *call)
{
	u64 *addresses = vmemdup_user(u64_to_user_ptr(call->addresses), call->count * sizeof(u64));
	typeof(jitframe_query) *query = symbol_get(jitframe_query);
	int err = IS_ERR(addresses) || !query ? -EINVAL : 0;
	u64 start = ktime_get_ns();
	struct jitframe_info info;
	u32 i;

	for (i = 0; i < call->count && !err; i++)
		err = query(addresses[i], &info);
	call->time = ktime_get_ns() - start;
	if (query)
		symbol_put(jitframe_query);
	if (!IS_ERR(addresses))
		kvfree(addresses);
	return err;
}

/* The mutexes that tracers need, and that an audit takes too. */
static const char *const mutex_names[] = { "kprobe_mutex", "ftrace_lock", "text_mutex" };
static struct mutex *mutexes[ARRAY_SIZE(mutex_names)];

/* Take and release each of mutexes[], and return the time that this took. */
static u64 time_mutexes(void)
{
	u64 start = ktime_get_ns();
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(mutexes); i++) {
		mutex_lock(mutexes[i]);
		mutex_unlock(mutexes[i]);
	}
	return ktime_get_ns() - start;
}

static long bench_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct jfb_call call;
	int err = 0;

	if (copy_from_user(&call, (void __user *)arg, sizeof(call)))
		return -EFAULT;
	if (command == JFB_BUSY)
		call.time = busy_time();
	else if (command == JFB_LOCK)
		call.time = time_mutexes();
	else if (command == JFB_TRACE)
		err = jfb_start_traces(&call);
	else if (command == JFB_COLLECT)
		jfb_collect_traces(&call);
	else
		err = command == JFB_LOOK_UP ? look_up(&call) : -ENOTTY;
	return copy_to_user((void __user *)arg, &call, sizeof(call)) ? -EFAULT : err;
}

static const struct file_operations bench_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = bench_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &bench_fops,
};

static void remove_probes(const struct probe *end)
{
	while (end-- > probes)
		tracepoint_probe_unregister(lookup(end->tracepoint), end->function, end->data);
	tracepoint_synchronize_unregister();
}

static int __init bench_init(void)
{
	const struct probe *probe;
	unsigned int i;
	int err = 0;

	for (i = 0; i < ARRAY_SIZE(mutexes); i++) {
		mutexes[i] = lookup(mutex_names[i]);
		if (!mutexes[i])
			return -ENOENT;
	}
	for (probe = probes; probe < probes + ARRAY_SIZE(probes); probe++) {
		struct tracepoint *point = lookup(probe->tracepoint);

		err = point ? tracepoint_probe_register(point, probe->function, probe->data) :
			      -ENOENT;
		if (err)
			break;
	}
	err = err ?: misc_register(&device);
	if (err)
		remove_probes(probe);
	return err;
}

static void __exit bench_exit(void)
{
	misc_deregister(&device);
	jfb_collect_traces(&(struct jfb_call){});
	remove_probes(probes + ARRAY_SIZE(probes));
}

module_init(bench_init);
module_exit(bench_exit);
MODULE_DESCRIPTION("Time stack traces and lookups");
MODULE_LICENSE("GPL");
