// SPDX-License-Identifier: GPL-2.0
/*
 * jf_sampler.ko repeats a system call whose chain of kernel functions the test knows, and samples
 * the calling task's stack from timer interrupts and NMIs.  It counts the samples whose trace
 * doesn't match that chain.  sampler_uapi.h has the interface.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "sampler.h"

#define MAX_SAMPLED	8
#define MAX_TRACE	64
/*
 * A frame up to this many bytes into a function is at its ftrace site.  A trampoline that calls the
 * traced function leaves such a frame, so the function may rightly appear twice.
 */
#define SITE_END	12
#define PERIOD_NS	NSEC_PER_MSEC

DEFINE_LOOKUP();

static struct sampled {
	struct task_struct *task;
	const struct jfs_run *run;	/* NULL unless the task is in repeat() */
	unsigned long anchor;		/* repeat()'s return address, which ends the chain */
} sampled_tasks[MAX_SAMPLED];

static const jft_syscall_t *syscalls;
static atomic64_t checked, from_nmi, generated, in_leaf, lacking, wrong, hooked;

/* Return the index in @run->chain of the function that contains @ip, or -1. */
static int place_in_chain(const struct jfs_run *run, unsigned long ip)
{
	int i;

	for (i = 0; i < run->length; i++)
		if (ip >= run->chain[i].start && ip < run->chain[i].end)
			return i;
	return -1;
}

/*
 * Check the trace from @ip, its first frame in a function of the chain, up to @end.  The trace must
 * continue with the chain's remaining functions in order, and later reach @sampled->anchor.  Frames
 * of generated code may lie between them, and a trampoline may make a function appear twice.  If
 * @may_lack is true, functions may be missing, but they must still be in order, and no address may
 * be repeated except at an ftrace site.
 */
static bool follows_chain(const struct sampled *sampled, const unsigned long *ip,
			  const unsigned long *end, bool may_lack)
{
	int place = place_in_chain(sampled->run, *ip);

	while (place + 1 < sampled->run->length && ++ip < end) {
		int next = place_in_chain(sampled->run, *ip);
		bool after_site = next >= 0 && *ip - sampled->run->chain[next].start <= SITE_END;
		bool may_repeat = after_site || (!next && sampled->run->is_hooked);

		if (may_lack && (*ip == sampled->anchor || (*ip == ip[-1] && !may_repeat)))
			return *ip == sampled->anchor;
		if (next == place || next == place + 1 || (may_lack && next > place))
			place = next;
		else if (next >= 0 || (!jfs_is_generated(*ip) && !may_lack))
			return false;
	}
	while (ip < end && *ip != sampled->anchor)
		ip++;
	return ip < end;
}

/*
 * The frame at @ip is in chain[0], a leaf function.  Skip any further frames in the leaf, which a
 * kprobe there can add.  Return true if the next frame is further up the chain.  That should be the
 * leaf's caller, chain[1]; a sample that skips chain[1] passes, but is counted in "lacking" unless
 * @trust is JFS_MAY_LACK.
 */
static bool leaves_leaf(const struct jfs_run *run, const unsigned long *ip,
			const unsigned long *end, enum jfs_trust trust)
{
	while (ip < end && !place_in_chain(run, *ip))
		ip++;
	if (ip == end)
		return false;
	if (trust != JFS_MAY_LACK) {
		atomic64_inc(&in_leaf);
		atomic64_add(place_in_chain(run, *ip) != 1, &lacking);
	}
	return place_in_chain(run, *ip) > 0;
}

static void check(const struct sampled *sampled, struct pt_regs *regs)
{
	bool has_generated = false, right;
	unsigned long trace[MAX_TRACE];
	enum jfs_trust trust;
	int nr = jfs_save_trace(regs, trace, MAX_TRACE, sampled->run->is_hooked, &trust), first, i;

	if (nr < 0)
		return;
	for (first = 0; first < nr && place_in_chain(sampled->run, trace[first]) < 0;)
		first++;
	if (first == nr)
		return;

	atomic64_inc(&checked);
	atomic64_add(sampled->run->is_hooked, &hooked);
	atomic64_add(!!in_nmi(), &from_nmi);
	for (i = 0; i < nr; i++)
		has_generated |= jfs_is_generated(trace[i]);
	atomic64_add(has_generated && trust == JFS_EXACT, &generated);
	right = follows_chain(sampled, trace + first, trace + nr, trust != JFS_EXACT);
	if (sampled->run->begins_with_leaf && !place_in_chain(sampled->run, trace[first]))
		right &= leaves_leaf(sampled->run, trace + first, trace + nr, trust);
	if (!right && atomic64_inc_return(&wrong) <= 3) {
		pr_err("jf_sampler: a stack that should be right is wrong:\n");
		stack_trace_print(trace, nr, 0);
	}
}

static void sample(struct pt_regs *regs)
{
	const struct sampled *sampled;

	for (sampled = sampled_tasks; sampled < sampled_tasks + MAX_SAMPLED; sampled++)
		if (READ_ONCE(sampled->task) == current && READ_ONCE(sampled->run))
			check(sampled, regs);
}

static void on_nmi(struct pt_regs *regs)
{
	jfs_make_event_in_nmi();
	sample(regs);
}

static void on_timer(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct sampled *sampled;

	sample(regs);
	for (sampled = sampled_tasks; sampled < sampled_tasks + MAX_SAMPLED; sampled++) {
		if (READ_ONCE(sampled->task) == current && get_cycles() % 8 < 2)
			jfs_send_nmis();
	}
}

static noinline void repeat(struct sampled *sampled, const struct jfs_run *run)
{
	unsigned long end = jiffies + msecs_to_jiffies(run->milliseconds);

	sampled->anchor = _RET_IP_;
	WRITE_ONCE(sampled->run, run);
	do {
		struct pt_regs regs = syscall_regs(run->args);

		syscalls[run->nr](&regs);
		cond_resched();
	} while (time_before(jiffies, end));
	WRITE_ONCE(sampled->run, NULL);
}

static int run_sampled(const struct jfs_run *run)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.size = sizeof(attr),
		.sample_period = PERIOD_NS,
	};
	struct sampled *sampled = sampled_tasks;
	struct perf_event *timer;

	if (run->nr >= JFT_NR_SYSCALLS || run->length > JFS_MAX_CHAIN)
		return -EINVAL;
	while (cmpxchg(&sampled->task, NULL, current))
		if (++sampled == sampled_tasks + MAX_SAMPLED)
			return -EBUSY;

	timer = perf_event_create_kernel_counter(&attr, -1, current, on_timer, NULL);
	if (!IS_ERR(timer)) {
		repeat(sampled, run);
		perf_event_release_kernel(timer);
	}
	WRITE_ONCE(sampled->task, NULL);
	return PTR_ERR_OR_ZERO(timer);
}

static long sampler_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	const struct jfs_counts counts = {
		atomic64_read(&checked), atomic64_read(&from_nmi), atomic64_read(&generated),
		atomic64_read(&in_leaf), atomic64_read(&lacking), atomic64_read(&wrong),
		atomic64_read(&hooked),
	};
	struct jfs_run run;

	if (command == JFS_COUNTS)
		return copy_to_user((void __user *)arg, &counts, sizeof(counts)) ? -EFAULT : 0;
	if (command == JFS_EVENTS_IN_IRQS || command == JFS_EVENTS_IN_NMIS)
		return jfs_make_events(arg, command == JFS_EVENTS_IN_NMIS);
	if (command != JFS_RUN)
		return -ENOTTY;
	return copy_from_user(&run, (void __user *)arg, sizeof(run)) ? -EFAULT : run_sampled(&run);
}

static const struct file_operations sampler_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = sampler_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &sampler_fops,
};

static int __init sampler_init(void)
{
	int err;

	syscalls = lookup("sys_call_table");
	if (!syscalls)
		return -ENOENT;
	err = jfs_trace_init() ?: jfs_start(on_nmi);
	if (err)
		return err;
	err = misc_register(&device);
	if (err)
		jfs_stop();
	return err;
}

static void __exit sampler_exit(void)
{
	misc_deregister(&device);
	jfs_stop();
}

module_init(sampler_init);
module_exit(sampler_exit);
MODULE_DESCRIPTION("Check sampled stacks against known call chains");
MODULE_LICENSE("GPL");
