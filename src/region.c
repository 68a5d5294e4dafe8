// SPDX-License-Identifier: GPL-2.0
/* A region's memory: one allocation for it, its rows and its strings. */
#include <linux/slab.h>

#include "memory.h"
#include "region.h"

/* @desc is valid and has rows.  The caller gets the only reference. */
struct jf_region *jf_region_new(const struct jitframe_desc *desc, gfp_t gfp)
{
	size_t kind_size = strlen(desc->kind) + 1, name_size = strlen(desc->name) + 1;
	struct jf_region *region;
	char *strings;

	region = jf_alloc(struct_size(region, rows, desc->nr_rows) + kind_size + name_size, gfp);
	if (!region)
		return NULL;

	*region = (struct jf_region){
		.start = desc->start,
		.size = desc->size,
		.nr_rows = desc->nr_rows,
		.flags = desc->flags & ~JITFRAME_REPLACE,
		.code = desc->code,
		.origin = desc->origin,
		.owner = desc->owner,
		.refs = REFCOUNT_INIT(1),
		.id = desc->id,
	};
	memcpy(region->rows, desc->rows, desc->nr_rows * sizeof(*desc->rows));
	strings = (char *)&region->rows[desc->nr_rows];
	memcpy(strings, desc->kind, kind_size);
	memcpy(strings + kind_size, desc->name, name_size);
	return region;
}

struct jf_region *jf_region_copy(const struct jf_region *old, const struct jitframe_row *rows,
				 unsigned int nr_rows, gfp_t gfp)
{
	const struct jitframe_desc desc = {
		.owner = old->owner,
		.kind = jf_region_kind(old),
		.name = jf_region_name(old),
		.start = old->start,
		.size = old->size,
		.rows = rows,
		.nr_rows = nr_rows,
		.code = old->code,
		.flags = old->flags,
		.id = old->id,
		.origin = old->origin,
	};

	return jf_region_new(&desc, gfp);
}

void jf_region_put(struct jf_region *region)
{
	if (refcount_dec_and_test(&region->refs))
		kvfree_rcu(region, rcu);
}
