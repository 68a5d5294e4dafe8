// SPDX-License-Identifier: GPL-2.0
/* Time stack traces, taken in each of the contexts that enum jfb_place in bench_uapi.h lists. */
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/sched/task.h>
#include <linux/stacktrace.h>
#include <linux/tracepoint.h>

#include "bench_samples.h"
#include "bench_traces.h"
#include "lookup.h"

#define MAX_TRACE	32
#define MODULE_FRAMES	8

IMPORT(stack_trace_save_tsk);

static struct jfb_call job;
static struct task_struct *writer;
static struct kprobe probe;

static __always_inline void take_traces(struct task_struct *sleeper)
{
	unsigned long entries[MAX_TRACE];
	u64 start = ktime_get_ns();
	u32 i;

	for (i = 0; i < job.count; i++)
		job.frames = sleeper ? CALL(stack_trace_save_tsk)(sleeper, entries, MAX_TRACE, 0) :
				       stack_trace_save(entries, MAX_TRACE, 0);
	WRITE_ONCE(job.time, ktime_get_ns() - start);
}

static void in_a_syscall(void *unused)
{
	if (current == writer && !job.time)
		take_traces(NULL);
}

static int in_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (current == writer && !job.time)
		take_traces(NULL);
	return 0;
}

static void in_thread(struct work_struct *work)
{
	take_traces(NULL);
}

static void in_interrupt_work(struct irq_work *work)
{
	take_traces(NULL);
}

static noinline void in_module(unsigned int frames)
{
	if (frames > 1)
		in_module(frames - 1);
	else
		take_traces(NULL);
	barrier();
}

static int of_task(pid_t nr)
{
	struct pid *pid = find_get_pid(nr);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);

	put_pid(pid);
	if (!task)
		return -ESRCH;
	take_traces(task);
	put_task_struct(task);
	return 0;
}

/*
 * JFB_IN_SYSCALL takes its traces when the caller's write allocates a socket buffer.  Some kernels
 * use kmem_cache_alloc() for that and others kmalloc(), so both tracepoints are probed.
 */
static struct tracepoint *from_cache, *from_kmalloc;

static int probe_allocations(void)
{
	int err;

	from_cache = lookup("__tracepoint_kmem_cache_alloc");
	from_kmalloc = lookup("__tracepoint_kmalloc");
	if (!from_cache || !from_kmalloc)
		return -ENOENT;
	err = tracepoint_probe_register(from_cache, in_a_syscall, NULL);
	if (err)
		return err;
	err = tracepoint_probe_register(from_kmalloc, in_a_syscall, NULL);
	if (err)
		tracepoint_probe_unregister(from_cache, in_a_syscall, NULL);
	return err;
}

static DECLARE_WORK(thread_work, in_thread);
static struct irq_work interrupt_work = IRQ_WORK_INIT_HARD(in_interrupt_work);

int jfb_start_traces(const struct jfb_call *call)
{
	int err;

	job = *call;
	job.time = 0;
	switch (job.place) {
	case JFB_IN_SYSCALL:
		err = probe_allocations();
		writer = err ? NULL : current;
		return err;
	case JFB_IN_KPROBE:
		probe = (struct kprobe){ .symbol_name = "__alloc_skb", .pre_handler = in_kprobe };
		err = register_kprobe(&probe);
		writer = err ? NULL : current;
		return err;
	case JFB_IN_THREAD:
		schedule_work(&thread_work);
		flush_work(&thread_work);
		return 0;
	case JFB_IN_MODULE:
		in_module(MODULE_FRAMES - 1);
		return 0;
	case JFB_IN_INTERRUPT:
		irq_work_queue(&interrupt_work);
		irq_work_sync(&interrupt_work);
		return 0;
	case JFB_OF_TASK:
		return BIND(stack_trace_save_tsk) ? of_task(job.pid) : -ENOENT;
	case JFB_AT_ENTRY:
	case JFB_AT_LONGEST:
	case JFB_SAMPLED:
		return jfb_start_samples(&job);
	default:
		return -EINVAL;
	}
}

void jfb_collect_traces(struct jfb_call *call)
{
	if (writer && job.place == JFB_IN_SYSCALL) {
		tracepoint_probe_unregister(from_cache, in_a_syscall, NULL);
		tracepoint_probe_unregister(from_kmalloc, in_a_syscall, NULL);
	} else if (writer) {
		unregister_kprobe(&probe);
	}
	writer = NULL;
	jfb_stop_samples();
	*call = job;
}
