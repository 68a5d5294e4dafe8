/* SPDX-License-Identifier: GPL-2.0 */
/* Tell perf the names of generated code.  Each function is described where it is defined. */
#ifndef _JF_REGISTRY_PERF_H
#define _JF_REGISTRY_PERF_H

#include "compat/perf.h"
#include "registry/region.h"

void jf_perf_symbol(struct jf_perf_record *record, unsigned long start, u32 size, const char *name);
void jf_perf_region(struct jf_perf_record *record, const struct jf_region *region);
void jf_perf_removal(struct jf_perf_record *record, unsigned long addr);

bool jf_perf_may_tell(const struct perf_event *event);
void jf_perf_announce(const struct jf_region *region, bool gone);
void jf_perf_repeat(const struct jf_region *region);
void jf_perf_start(void);
void jf_perf_stop(void);

#endif /* _JF_REGISTRY_PERF_H */
