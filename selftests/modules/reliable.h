/* SPDX-License-Identifier: GPL-2.0 */
/*
 * save_reliable_trace() takes the current task's stack with livepatch's reliable walk, or returns
 * -EOPNOTSUPP on a kernel that has none.  This header defines a static call, so only one source
 * file of a module may include it.
 */
#ifndef _JFT_RELIABLE_H
#define _JFT_RELIABLE_H

#include <linux/stacktrace.h>

#include "lookup.h"

#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
IMPORT(stack_trace_save_tsk_reliable);

#define bind_reliable_trace()		 BIND(stack_trace_save_tsk_reliable)
#define save_reliable_trace(trace, size) CALL(stack_trace_save_tsk_reliable)(current, trace, size)
#else
#define bind_reliable_trace()		 true

static inline int save_reliable_trace(unsigned long *trace, unsigned int size)
{
	return -EOPNOTSUPP;
}
#endif

#endif /* _JFT_RELIABLE_H */
