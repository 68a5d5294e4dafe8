/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_STALE_H
#define _JF_PROVIDERS_STALE_H

#include "registry/region.h"

void jf_evict_third_parties(unsigned long start, size_t size, const char *new_kind);
void jf_evict_if_unmapped(struct jf_region *region);

#endif /* _JF_PROVIDERS_STALE_H */
