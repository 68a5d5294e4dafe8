/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_REGISTRY_PERF_H
#define _JF_REGISTRY_PERF_H

#include "registry/region.h"

struct perf_event;

bool jf_perf_may_tell(const struct perf_event *event);
void jf_perf_tell(struct perf_event *event, const struct jf_region *region);
void jf_perf_announce(const struct jf_region *region, bool gone);

#endif /* _JF_REGISTRY_PERF_H */
