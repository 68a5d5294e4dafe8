/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_REGISTRY_PERF_H
#define _JF_REGISTRY_PERF_H

#include "registry/region.h"

void jf_perf_announce(const struct jf_region *region, bool gone);

#endif /* _JF_REGISTRY_PERF_H */
