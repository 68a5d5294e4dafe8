/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to the unexported code that writes perf's side-band records.  jitframe uses it to tell
 * perf the names of generated code, with PERF_RECORD_KSYMBOL.
 */
#ifndef _JF_COMPAT_PERF_H
#define _JF_COMPAT_PERF_H

#include "compat/imports.h"

/* Return true if any perf event in the system has asked for PERF_RECORD_KSYMBOL records. */
static inline bool jf_perf_wants_ksymbols(void)
{
	return atomic_read(jf_kernel.nr_ksymbol_events);
}

/*
 * Call @visit for the perf events that would get a side-band record now: those of this CPU and
 * those of the current task.  @visit runs under rcu_read_lock(), with preemption disabled.
 */
static inline void jf_each_perf_event(void (*visit)(struct perf_event *event, void *data),
				      void *data)
{
	jf_call(perf_iterate_sb)(visit, data, NULL);
}

size_t jf_perf_ring_size(const struct perf_event *event);
void jf_perf_write_ksymbol(struct perf_event *event, u64 start, u32 size, bool gone,
			   const char *name);

#endif /* _JF_COMPAT_PERF_H */
