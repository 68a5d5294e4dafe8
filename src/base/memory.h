/* SPDX-License-Identifier: GPL-2.0 */
/* Allocate memory, and count the failures in the no_memory statistic instead of warning. */
#ifndef _JF_BASE_MEMORY_H
#define _JF_BASE_MEMORY_H

#include <linux/slab.h>

#include "base/stats.h"

/*
 * Allocate @size bytes, or return NULL.  Free the memory with kvfree().
 *
 * kvfree() of vmalloc memory may sleep.  So vmalloc is used only if @gfp allows blocking, and the
 * memory can always be freed in the context in which it was allocated.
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
