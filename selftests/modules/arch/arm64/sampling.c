// SPDX-License-Identifier: GPL-2.0
/* The kernel trusts no walk through an exception, and Debian's has no NMIs. */
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "sampler.h"

IMPORT(__module_address);
IMPORT(stack_trace_save_regs);

static unsigned int load_number;
module_param(load_number, uint, 0644);
MODULE_PARM_DESC(load_number, "Not 0 while jitframe is loaded, and another each time");

static unsigned long text_start, text_end;

bool jfs_is_generated(unsigned long ip)
{
	return (ip < text_start || ip >= text_end) && !CALL(__module_address)(ip);
}

/* Every other one is walked from here, through the exception. */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size, bool *may_lack)
{
	/* Both pair with the system calls that come between a write and the next load or unload. */
	unsigned int before = smp_load_acquire(&load_number), length;

	length = jiffies % 2 ? stack_trace_save(trace, size, 0) :
			       CALL(stack_trace_save_regs)(regs, trace, size, 0);
	smp_rmb();	/* as above */
	*may_lack = !before || READ_ONCE(load_number) != before || !jfs_is_generated(regs->pc) ||
		    in_serving_softirq();
	return length;
}

void jfs_send_nmis(void)
{
}

int jfs_start(void (*sample)(struct pt_regs *regs))
{
	text_start = (unsigned long)lookup("_stext");
	text_end = (unsigned long)lookup("_etext");
	return text_start && text_end && BIND(__module_address) && BIND(stack_trace_save_regs) ?
	       0 : -ENOENT;
}

void jfs_stop(void)
{
}
