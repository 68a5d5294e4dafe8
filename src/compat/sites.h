/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_COMPAT_SITES_H
#define _JF_COMPAT_SITES_H

#include <linux/ftrace.h>
#include <linux/ptrace.h>

/* Kernel functions whose entry can be watched, and the arguments that we use. */
enum jf_site {
	JF_SITE_IS_TEXT,		/* address */
	JF_SITE_NAME,			/* address, &size, &offset, name */
	JF_SITE_LIST,			/* index, &address, &type, name */
	JF_SITE_UNWIND_START,		/* state, task, regs, first frame */
	JF_SITE_PROG_JITED,		/* program */
	JF_SITE_PROG_EVENT,		/* program, event */
	JF_SITE_PROG_FREE,		/* program */
	JF_SITE_BPF_KSYM_ADD,		/* symbol */
	JF_SITE_TRAMPOLINE_WRITE,	/* bpf_tramp_image, start, limit */
	JF_SITE_TRAMPOLINE_SEAL,	/* start */
	JF_SITE_PACK_FREE,		/* start, filler, size */
	JF_SITE_BPF_PAGE_FREE,		/* start */
	JF_SITE_KSYMBOL,		/* type, start, size, unregister, name */
	JF_SITE_TEXT_POKE,		/* start, old bytes, old size, new bytes, new size */
	JF_SITE_KPROBE_ARM,		/* kprobe */
	JF_SITE_KPROBE_REGISTER,	/* kprobe */
	JF_SITE_KPROBES_SWITCH,		/* as for a file's write() */
	JF_NR_SITES
};

/*
 * A handler runs in the watched function's context, but must not sleep, and
 * may find preemption off.  Only the argument registers and ip are valid.
 */
typedef void (*jf_handler_t)(struct pt_regs *regs);

void jf_sites_watch(enum jf_site site, jf_handler_t handler);
int jf_sites_start(void);
void jf_sites_stop(void);

int jf_trace_start(struct ftrace_ops *ops, const char *name);
void jf_trace_stop(struct ftrace_ops *ops);

ssize_t jf_kprobes_switch(struct file *file, const char __user *text, size_t size, loff_t *pos);

static __always_inline struct pt_regs *jf_traced_regs(struct ftrace_regs *fregs)
{
	return (struct pt_regs *)fregs;
}

static __always_inline unsigned long jf_arg(struct pt_regs *regs, unsigned int n)
{
	return regs_get_kernel_argument(regs, n);
}

static inline void jf_set_first_arg(struct pt_regs *regs, unsigned long value)
{
	regs->di = value;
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
