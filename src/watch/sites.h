/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_COMPAT_SITES_H
#define _JF_COMPAT_SITES_H

#include <linux/ftrace.h>
#include <linux/ptrace.h>

#include "compat/site_list.h"

/*
 * A handler runs in the watched function's context, but must not sleep, and
 * may find preemption off.  Only the argument registers and ip are valid.
 */
typedef void (*jf_handler_t)(struct pt_regs *regs);

void jf_sites_watch(enum jf_site site, jf_handler_t handler);
int jf_sites_start(void);
void jf_sites_stop(void);

int jf_trace_start(struct ftrace_ops *ops, const char *name);
int jf_trace_stop(struct ftrace_ops *ops);

ssize_t jf_kprobes_switch(struct file *file, const char __user *text, size_t size, loff_t *pos);

static __always_inline struct pt_regs *jf_traced_regs(struct ftrace_regs *fregs)
{
	return (struct pt_regs *)fregs;
}

static __always_inline unsigned long jf_arg(struct pt_regs *regs, unsigned int n)
{
	return regs_get_kernel_argument(regs, n);
}

/*
 * Run @function in place of the watched one.  We don't claim IPMODIFY, which
 * would refuse a live patch of the site, so one may override this.
 */
static inline void jf_divert(struct pt_regs *regs, const void *function)
{
	instruction_pointer_set(regs, (unsigned long)function);
}

#endif /* _JF_COMPAT_SITES_H */
