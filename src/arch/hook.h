/* SPDX-License-Identifier: GPL-2.0 */
/* How the hook gets into a CPU's unwinder. */
#ifndef _JF_ARCH_HOOK_H
#define _JF_ARCH_HOOK_H

#include <linux/types.h>

#include "abi/sites.h"

struct jf_region;
struct task_struct;

/* The values of hook=. */
enum jf_hook_type { JF_HOOK_AUTO, JF_HOOK_KPROBE, JF_HOOK_FTRACE };

/*
 * Call jf_sites_watch() for what @type needs; the sites start after this.  If there can be no
 * hook of that type, see that the log says why, and fail.
 */
int jf_unwinder_watch(enum jf_hook_type type);

/*
 * Start to correct the kernel's walks, by jf_hook_find_rule(), and to let them into regions
 * while jf_hook_is_live().  On failure, log why and leave nothing attached.  It may sleep.
 */
int jf_unwinder_attach(void);

/* Undo that.  jf_hook_find_rule() has been failing for an RCU grace period. */
void jf_unwinder_detach(void);

/*
 * For jf_redirection_works(): call the function at @site, which is one of the CPU's JF_REPLACED
 * sites, with arguments that make it do nothing.
 */
void jf_unwinder_call_site(enum jf_site site);

struct jf_hook_status {
	bool kprobe, ftrace;		/* is the unwinder reached that way now? */
	unsigned long kprobe_skips;	/* calls in which it wasn't, though the kprobe was armed */
};

/* It may sleep. */
void jf_unwinder_get_status(struct jf_hook_status *status);

/* Would the kernel patch @region, which it otherwise refuses to, if it got a name for @addr? */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr);

enum jf_walk_end {
	JF_WALK_DONE,		/* at the stack's end, or because @visit returned false */
	JF_WALK_INTERRUPTED,	/* at an exception, through which the kernel trusts no walk */
	JF_WALK_LOST,		/* at code that the unwinder couldn't get through reliably */
};

/* Where a walk stopped. */
struct jf_walk_stop {
	unsigned long ip;
	bool exact;		/* as in struct jitframe_frame */
};

/* Walk the stack of @task, which isn't running, as arch_stack_walk_reliable() would. */
enum jf_walk_end jf_walk_reliably(struct task_struct *task,
				  bool (*visit)(unsigned long ip, void *data), void *data,
				  struct jf_walk_stop *stop);

#endif /* _JF_ARCH_HOOK_H */
