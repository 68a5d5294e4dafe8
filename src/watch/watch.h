/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Call a handler at the entry of a kernel function, through ftrace.  Such a function is a "site",
 * and abi/needs.h lists them all.  sites.c and shortcuts.c describe the functions declared here.
 */
#ifndef _JF_WATCH_WATCH_H
#define _JF_WATCH_WATCH_H

#include <arch/watch.h>

#include "abi/sites.h"
#include "base/features.h"

/*
 * A site's handler.  It runs in the context of the traced function, perhaps with preemption off,
 * and must not sleep.  It reads the function's arguments from @call with jf_arg().
 */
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
 * A replacement function, to which a handler has redirected a call, may sleep only between
 * jf_sleeping_begin() and jf_sleeping_end().  rmmod waits for a task that is between the two.  Pass
 * the result of jf_sleeping_begin() as @cookie.
 */
int jf_sleeping_begin(void);
void jf_sleeping_end(int cookie);

/* Trace one function with the caller's own ftrace_ops, apart from those of jf_sites_start(). */
int jf_trace_start(struct ftrace_ops *ops, enum jf_site site, ftrace_func_t handler,
		   const void *gate, unsigned long flags);
int jf_trace_function(struct ftrace_ops *ops, const void *function, ftrace_func_t handler);
int jf_trace_stop(struct ftrace_ops *ops);

/* shortcuts.c */

/*
 * A mask of the features whose replacement functions must also run the kernel's function now,
 * because another tracer would otherwise miss events.  x86's gates_64.S reads this too.
 */
extern unsigned int jf_shortcuts_forbidden;

/* Must @feature's replacement for a kernel function also run the kernel's function now? */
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
