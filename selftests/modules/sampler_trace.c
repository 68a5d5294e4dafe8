// SPDX-License-Identifier: GPL-2.0
/* Take a sample's stack, and say how far it can be trusted. */
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "reliable.h"
#include "sampler.h"

IMPORT(stack_trace_save_regs);

static unsigned int load_number;
module_param(load_number, uint, 0644);
MODULE_PARM_DESC(load_number, "Not 0 while jitframe is loaded, and another each time");

static bool may_be_skipped;
module_param(may_be_skipped, bool, 0644);
MODULE_PARM_DESC(may_be_skipped, "Some walks pass the hook by; set it before load_number");

int jfs_trace_init(void)
{
	return BIND(stack_trace_save_regs) && bind_reliable_trace() ? 0 : -ENOENT;
}

/*
 * jitframe comes and goes.  With ORC, the kernel's own word says which stacks must be right.
 * Without, it trusts no walk through an exception, so we must be told.  Every other one is then
 * walked from here, through the exception.  Not an NMI's: the stock kernel can't leave that
 * stack during a switch of tasks, or after a nested NMI, and warns.
 */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size,
		   enum jfs_trust *trust)
{
	unsigned int before, length;
	bool always_asked;

	*trust = JFS_EXACT;
	if (IS_ENABLED(CONFIG_UNWINDER_ORC))
		return save_reliable_trace(trace, size);

	/* Both pair with the system calls that come between a write and the next load or unload. */
	before = smp_load_acquire(&load_number);
	always_asked = !READ_ONCE(may_be_skipped);
	if (jiffies % 2 && !in_nmi())
		length = stack_trace_save(trace, size, 0);
	else
		length = CALL(stack_trace_save_regs)(regs, trace, size, 0);
	smp_rmb();	/* as above */
	if (!before || READ_ONCE(load_number) != before)
		*trust = JFS_MAY_LACK;
	else if (!always_asked || !jfs_is_generated(instruction_pointer(regs)) ||
		 in_serving_softirq())
		*trust = JFS_SELDOM_LACKS;
	return length;
}
