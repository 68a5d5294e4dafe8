// SPDX-License-Identifier: GPL-2.0
/* Sample stacks from timers and NMIs, and compare them with known call chains. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "lookup.h"
#include "sampler_uapi.h"

#define MAX_VICTIMS	8
#define MAX_TRACE	64
#define PERIOD_NS	NSEC_PER_MSEC

DEFINE_LOOKUP();
IMPORT(__module_address);
IMPORT(stack_trace_save_tsk_reliable);

static struct victim {
	struct task_struct *task;
	const struct jfs_run *run;	/* while it is being sampled */
	unsigned long anchor;		/* a return address below the chain */
} victims[MAX_VICTIMS];

static const sys_call_ptr_t *syscalls;
static atomic64_t checked, from_nmi, generated, wrong;

static bool is_generated(unsigned long ip)
{
	return ip >= MODULES_VADDR && !CALL(__module_address)(ip);
}

static int place_in_chain(const struct jfs_run *run, unsigned long ip)
{
	int i;

	for (i = 0; i < run->length; i++)
		if (ip >= run->chain[i].start && ip < run->chain[i].end)
			return i;
	return -1;
}

/*
 * From its first frame in the chain, a trace must have the rest of the chain,
 * and then the anchor.  A trampoline may come between, and repeat a function.
 */
static bool follows_chain(const struct victim *victim, const unsigned long *ip,
			  const unsigned long *end)
{
	int place = place_in_chain(victim->run, *ip);

	while (place + 1 < victim->run->length && ++ip < end) {
		int next = place_in_chain(victim->run, *ip);

		if (next == place || next == place + 1)
			place = next;
		else if (next >= 0 || !is_generated(*ip))
			return false;
	}
	while (ip < end && *ip != victim->anchor)
		ip++;
	return ip < end;
}

static void check(const struct victim *victim)
{
	unsigned long trace[MAX_TRACE];
	int nr = CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE), first, i;
	bool has_generated = false;

	/* The module comes and goes, so an unreliable stack may well be wrong. */
	if (nr < 0)
		return;
	for (first = 0; first < nr && place_in_chain(victim->run, trace[first]) < 0;)
		first++;
	if (first == nr)
		return;

	atomic64_inc(&checked);
	atomic64_add(!!in_nmi(), &from_nmi);
	for (i = 0; i < nr; i++)
		has_generated |= is_generated(trace[i]);
	atomic64_add(has_generated, &generated);
	if (!follows_chain(victim, trace + first, trace + nr) && atomic64_inc_return(&wrong) <= 3) {
		pr_err("jf_sampler: a wrong stack was called reliable:\n");
		stack_trace_print(trace, nr, 0);
	}
}

static void sample(void)
{
	const struct victim *victim;

	for (victim = victims; victim < victims + MAX_VICTIMS; victim++)
		if (READ_ONCE(victim->task) == current && READ_ONCE(victim->run))
			check(victim);
}

static void on_timer(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct victim *victim;

	sample();
	for (victim = victims; victim < victims + MAX_VICTIMS; victim++) {
		if (READ_ONCE(victim->task) == current && get_cycles() % 8 < 2)
			apic->send_IPI_mask_allbutself(cpu_online_mask, NMI_VECTOR);
	}
}

/* NMIs merge, so we can't tell ours from others: take them all. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	sample();
	return NMI_HANDLED;
}

static noinline void repeat(struct victim *victim, const struct jfs_run *run)
{
	unsigned long end = jiffies + msecs_to_jiffies(run->milliseconds);

	victim->anchor = _RET_IP_;
	WRITE_ONCE(victim->run, run);
	do {
		struct pt_regs regs = {
			.di = run->args[0], .si = run->args[1], .dx = run->args[2],
		};

		syscalls[run->nr](&regs);
		cond_resched();
	} while (time_before(jiffies, end));
	WRITE_ONCE(victim->run, NULL);
}

static int run_sampled(const struct jfs_run *run)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.size = sizeof(attr),
		.sample_period = PERIOD_NS,
	};
	struct victim *victim = victims;
	struct perf_event *timer;

	if (run->nr >= NR_syscalls || run->length > JFS_MAX_CHAIN)
		return -EINVAL;
	while (cmpxchg(&victim->task, NULL, current))
		if (++victim == victims + MAX_VICTIMS)
			return -EBUSY;

	timer = perf_event_create_kernel_counter(&attr, -1, current, on_timer, NULL);
	if (!IS_ERR(timer)) {
		repeat(victim, run);
		perf_event_release_kernel(timer);
	}
	WRITE_ONCE(victim->task, NULL);
	return PTR_ERR_OR_ZERO(timer);
}

static long sampler_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	const struct jfs_counts counts = {
		atomic64_read(&checked), atomic64_read(&from_nmi), atomic64_read(&generated),
		atomic64_read(&wrong),
	};
	struct jfs_run run;

	if (command == JFS_COUNTS)
		return copy_to_user((void __user *)arg, &counts, sizeof(counts)) ? -EFAULT : 0;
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
	if (!syscalls || !BIND(__module_address) || !BIND(stack_trace_save_tsk_reliable))
		return -ENOENT;
	err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
	if (err)
		return err;
	err = misc_register(&device);
	if (err)
		unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return err;
}

static void __exit sampler_exit(void)
{
	misc_deregister(&device);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(sampler_init);
module_exit(sampler_exit);
MODULE_DESCRIPTION("Check sampled stacks against known call chains");
MODULE_LICENSE("GPL");
