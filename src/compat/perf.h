/* SPDX-License-Identifier: GPL-2.0 */
/* perf's side-band records. */
#ifndef _JF_COMPAT_PERF_H
#define _JF_COMPAT_PERF_H

#include "compat/imports.h"

/* Has any event asked for PERF_RECORD_KSYMBOL? */
static inline bool jf_perf_wants_ksymbols(void)
{
	return atomic_read(jf_kernel.nr_ksymbol_events);
}

/* Visit the events of this CPU and of the current task, under RCU and with preemption off. */
static inline void jf_each_perf_event(void (*visit)(struct perf_event *event, void *data),
				      void *data)
{
	jf_call(perf_iterate_sb)(visit, data, NULL);
}

size_t jf_perf_ring_size(const struct perf_event *event);
void jf_perf_write_ksymbol(struct perf_event *event, u64 start, u32 size, bool gone,
			   const char *name);

#endif /* _JF_COMPAT_PERF_H */
