// SPDX-License-Identifier: GPL-2.0
/* Take the stack trace of one sample, and say how complete that trace must be. */
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "reliable.h"
#include "sampler.h"

IMPORT(stack_trace_save_regs);

static unsigned int load_number;
module_param(load_number, uint, 0644);
MODULE_PARM_DESC(load_number, "0 while jitframe isn't loaded; a new value after each insmod of it");

static bool may_be_skipped;
module_param(may_be_skipped, bool, 0644);
MODULE_PARM_DESC(may_be_skipped, "The hook can miss walks (hook=kprobe); set before load_number");

int jfs_trace_init(void)
{
	return BIND(stack_trace_save_regs) && bind_reliable_trace() ? 0 : -ENOENT;
}

/*
 * The stress test loads and unloads jitframe while samples are taken, so not every trace is exact.
 * With ORC, a trace must be exact if the kernel marks it reliable.  A frame-pointer kernel marks no
 * walk through an exception reliable, so there the test tells us through load_number whether
 * jitframe is loaded.
 *
 * Without ORC, about half of the samples are walked from @regs, and the others from this function,
 * through the exception frame.  A sample in an NMI is always walked from @regs: during a task
 * switch or after a nested NMI, the stock unwinder can't get off the NMI stack, and warns.
 *
 * With @needs_jitframe, fail unless jitframe is loaded, and is sure to be asked, for the whole
 * walk.
 */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size,
		   bool needs_jitframe, enum jfs_trust *trust)
{
	bool always_asked, was_loaded;
	unsigned int before;
	int length;

	/*
	 * Read load_number before and after the walk, like a sequence count.  This acquire and the
	 * smp_rmb() below keep the walk between the two reads.  On the writer's side, the test sets
	 * load_number after insmod and clears it before rmmod, in separate system calls, which
	 * order those steps.
	 */
	before = smp_load_acquire(&load_number);
	always_asked = !READ_ONCE(may_be_skipped);
	if (needs_jitframe && !(before && always_asked))
		return -EAGAIN;
	if (IS_ENABLED(CONFIG_UNWINDER_ORC))
		length = save_reliable_trace(trace, size);
	else if (jiffies % 2 && !in_nmi())
		length = stack_trace_save(trace, size, 0);
	else
		length = CALL(stack_trace_save_regs)(regs, trace, size, 0);
	smp_rmb();	/* finish the walk before reading load_number again */
	was_loaded = before && READ_ONCE(load_number) == before;
	if (needs_jitframe && !was_loaded)
		return -EAGAIN;

	*trust = JFS_EXACT;
	if (IS_ENABLED(CONFIG_UNWINDER_ORC))
		return length;
	if (!was_loaded)
		*trust = JFS_MAY_LACK;
	else if (!always_asked || !jfs_is_generated(instruction_pointer(regs)) ||
		 in_serving_softirq())
		*trust = JFS_SELDOM_LACKS;
	return length;
}
