// SPDX-License-Identifier: GPL-2.0
/* The parts of the benchmark that must run in the kernel. */
#include <linux/fs.h>
#include <linux/kernel_stat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/tick.h>
#include <linux/uaccess.h>
#include <jitframe/jitframe.h>

#include "bench_uapi.h"

#define NESTING	3

static u64 busy_time(void)
{
	u64 busy = 0;
	int cpu;

	for_each_online_cpu(cpu)
		busy += ktime_get_ns() - NSEC_PER_USEC * (get_cpu_idle_time_us(cpu, NULL) +
							  get_cpu_iowait_time_us(cpu, NULL));
	return busy;
}

static noinline void trace(struct jfb_call *call, unsigned int nesting)
{
	unsigned long entries[32];
	u64 start;
	u32 i;

	if (nesting) {
		trace(call, nesting - 1);
		barrier();
		return;
	}
	start = ktime_get_ns();
	for (i = 0; i < call->count; i++)
		call->frames = stack_trace_save(entries, ARRAY_SIZE(entries), 0);
	call->time = ktime_get_ns() - start;
}

/* We don't link to jitframe, which must come and go under us. */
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

static long bench_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct jfb_call call;
	int err = 0;

	if (copy_from_user(&call, (void __user *)arg, sizeof(call)))
		return -EFAULT;
	if (command == JFB_BUSY)
		call.time = busy_time();
	else if (command == JFB_TRACE)
		trace(&call, NESTING);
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

module_misc_device(device);
MODULE_DESCRIPTION("Time stack traces and lookups");
MODULE_LICENSE("GPL");
