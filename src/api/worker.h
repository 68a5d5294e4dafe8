/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_API_WORKER_H
#define _JF_API_WORKER_H

#include "registry/region.h"

void jf_worker_derive(struct jf_region *region, gfp_t gfp);
void jf_worker_flush(void);
void jf_worker_stop(void);

#endif /* _JF_API_WORKER_H */
