/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_BASE_MEMORY_H
#define _JF_BASE_MEMORY_H

#include <linux/slab.h>

#include "base/stats.h"

/*
 * For kvfree().  Only a caller that can block gets vmalloc memory, so the same
 * caller can free it.
 */
static inline void *jf_alloc(size_t size, gfp_t gfp)
{
	void *memory = gfpflags_allow_blocking(gfp) ? kvmalloc(size, gfp | __GFP_NOWARN) :
						      kmalloc(size, gfp | __GFP_NOWARN);

	if (!memory)
		jf_count(JF_NO_MEMORY);
	return memory;
}

#endif /* _JF_BASE_MEMORY_H */
