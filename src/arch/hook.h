/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU's folder provides to attach the hook, our code that corrects stack walks, to that
 * CPU's unwinder.  A "region" is a range of generated code that jitframe has registered.  A "site"
 * is a kernel function whose entry we trace with ftrace.
 */
#ifndef _JF_ARCH_HOOK_H
#define _JF_ARCH_HOOK_H

#include <linux/types.h>

#include "abi/sites.h"

struct jf_region;
struct task_struct;

/* The values of the module parameter hook=. */
enum jf_hook_type { JF_HOOK_AUTO, JF_HOOK_KPROBE, JF_HOOK_FTRACE };

/*
 * Call jf_sites_watch() for each site that a hook of @type needs.  Module init calls this before
 * jf_sites_start().  If this kernel or CPU can't have a hook of @type, return an error; the reason
 * is then in the log, from this function or from an earlier check.
 */
int jf_unwinder_watch(enum jf_hook_type type);

/*
 * Add the CPU's functions for return hooks, and their rows, to the table of hook/return_code.h.
 * Module init calls this once, before jf_unwinder_watch().
 */
void jf_read_return_code(void);

/*
 * Attach the hook.  From then on it corrects the kernel's walks with the layouts that
 * jf_hook_find_rule() returns, and lets walks continue into regions while jf_hook_is_live() is
 * true.  On failure, log the reason, leave nothing attached and return an error.  This may sleep.
 */
int jf_unwinder_attach(void);

/*
 * Undo jf_unwinder_attach().  The caller has called jf_hook_pause(), so jf_hook_find_rule() has
 * been failing for an RCU grace period, and no walk still depends on the hook.
 */
void jf_unwinder_detach(void);

/*
 * Make the test call for jf_redirection_works(): call the kernel function at @site with arguments
 * that make it do nothing.  @site is one of the JF_REPLACED entries in the CPU's cpu_needs.h.
 */
void jf_unwinder_call_site(enum jf_site site);

struct jf_hook_status {
	/* Whether the hook now gets control through a kprobe, and through an ftrace_ops. */
	bool kprobe, ftrace;
	/* How often the kernel skipped our armed kprobe because another kprobe was running. */
	unsigned long kprobe_skips;
};

/* Fill in @status, for the debugfs file "stats".  This may sleep. */
void jf_unwinder_get_status(struct jf_hook_status *status);

/*
 * Return true if we must not give the kernel a symbol name for @addr, in @region.  That is so if
 * the kernel refuses to patch the code only because it has no name, and our name would lift the
 * refusal.
 */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr);

enum jf_walk_end {
	JF_WALK_DONE,		/* at the stack's end, or because @visit returned false */
	JF_WALK_INTERRUPTED,	/* at an exception frame, which makes the walk unreliable */
	JF_WALK_HOOKED,		/* at a return hook that the unwinder couldn't undo reliably */
	JF_WALK_LOST,		/* at code that the unwinder couldn't get through reliably */
};

/* The last frame that jf_walk_reliably() reached. */
struct jf_walk_stop {
	unsigned long ip;
	bool exact;		/* @ip is an interrupted instruction, not a return address */
};

/*
 * Walk the stack of @task, which must not be running, by the rules of arch_stack_walk_reliable(),
 * which livepatch uses.  Call @visit with each frame's address and @data, until it returns false.
 * Returns why the walk ended, and stores the last frame in @stop.
 */
enum jf_walk_end jf_walk_reliably(struct task_struct *task,
				  bool (*visit)(unsigned long ip, void *data), void *data,
				  struct jf_walk_stop *stop);

#endif /* _JF_ARCH_HOOK_H */
