/* SPDX-License-Identifier: GPL-2.0 */
/* Call a handler at the entry of a kernel function: a site, from abi/needs.h. */
#ifndef _JF_WATCH_SITES_H
#define _JF_WATCH_SITES_H

#include <arch/watch.h>

#include "abi/sites.h"

/* It runs in the watched function's context, perhaps with preemption off, and must not sleep. */
typedef void (*jf_handler_t)(struct ftrace_regs *call);

int jf_sites_find(void);
void jf_sites_watch(enum jf_site site, jf_handler_t handler);
int jf_sites_start(void);
void jf_sites_stop(void);
bool jf_sites_are_heard(void);
unsigned long jf_site_address(enum jf_site site);
bool jf_site_is_taken(enum jf_site site);

/* For a site that needs an ftrace_ops of its own. */
int jf_trace_start(struct ftrace_ops *ops, enum jf_site site, ftrace_func_t handler,
		   const void *gate, unsigned long flags);
int jf_trace_function(struct ftrace_ops *ops, const void *function, ftrace_func_t handler);
int jf_trace_stop(struct ftrace_ops *ops);

#endif /* _JF_WATCH_SITES_H */
