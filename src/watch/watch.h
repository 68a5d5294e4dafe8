/* SPDX-License-Identifier: GPL-2.0 */
/* Call a handler at the entry of a kernel function: a site, from abi/needs.h. */
#ifndef _JF_WATCH_WATCH_H
#define _JF_WATCH_WATCH_H

#include <arch/watch.h>

#include "abi/sites.h"
#include "base/features.h"

/* It runs in the watched function's context, perhaps with preemption off, and must not sleep. */
typedef void (*jf_handler_t)(struct ftrace_regs *call);

int jf_sites_find(void);
void jf_sites_watch(enum jf_site site, jf_handler_t handler);
int jf_sites_start(void);
void jf_sites_stop(void);
bool jf_sites_are_live(void);
unsigned long jf_site_address(enum jf_site site);
bool jf_is_our_site(unsigned long ip);
bool jf_site_is_taken(enum jf_site site);

/*
 * A function that a site redirects calls to may sleep only between these two.  Pass the result of
 * the first to the second.  rmmod waits for it.
 */
int jf_sleeping_begin(void);
void jf_sleeping_end(int cookie);

/* For a site that needs an ftrace_ops of its own. */
int jf_trace_start(struct ftrace_ops *ops, enum jf_site site, ftrace_func_t handler,
		   const void *gate, unsigned long flags);
int jf_trace_function(struct ftrace_ops *ops, const void *function, ftrace_func_t handler);
int jf_trace_stop(struct ftrace_ops *ops);

/* shortcuts.c */

/* The features that may not skip their kernel functions now.  gates_64.S reads this too. */
extern unsigned int jf_shortcuts_forbidden;

/* Must a replacement that belongs to @feature run the kernel's own function too? */
static __always_inline bool jf_must_run_original(enum jf_feature feature)
{
	return unlikely(READ_ONCE(jf_shortcuts_forbidden) & feature);
}

const char *jf_skipped_function_in_use(enum jf_feature feature);
void jf_text_is_changing(unsigned long addr);
void jf_shortcuts_init(void);
void jf_shortcuts_start(void);
void jf_shortcuts_stop(void);

#endif /* _JF_WATCH_WATCH_H */
