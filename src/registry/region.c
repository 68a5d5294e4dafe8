// SPDX-License-Identifier: GPL-2.0
/* A region's memory: one allocation for it, its rows and its strings. */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/memory.h"
#include "registry/region.h"

/* Only these have room for a struct jf_filter, which would take programs to a larger slab. */
static bool is_classic(const struct module *owner, enum jitframe_code code, u32 id)
{
	return code == JITFRAME_CODE_BPF_PROG && !id && owner == THIS_MODULE;
}

/* Or NULL.  Once the region is in the registry, this needs the registry's lock. */
struct jf_filter *jf_region_filter(const struct jf_region *region)
{
	const char *name;

	if (!is_classic(region->owner, region->code, region->id))
		return NULL;
	name = jf_region_name(region);
	return (void *)PTR_ALIGN(name + strlen(name) + 1, __alignof__(struct jf_filter));
}

/* @desc is valid and has rows.  The caller gets the only reference. */
struct jf_region *jf_region_new(const struct jitframe_desc *desc, uid_t creator, gfp_t gfp)
{
	size_t kind_size = strlen(desc->kind) + 1, name_size = strlen(desc->name) + 1;
	struct jf_region *region;
	size_t bytes, filter_at = 0;
	char *strings;

	/* Charge a cgroup that is at its limit too, or a scan would add the region for free. */
	if (gfp & __GFP_ACCOUNT)
		gfp |= __GFP_HIGH;
	bytes = struct_size(region, rows, desc->nr_rows) + kind_size + name_size;
	if (is_classic(desc->owner, desc->code, desc->id)) {
		filter_at = ALIGN(bytes, __alignof__(struct jf_filter));
		bytes = filter_at + sizeof(struct jf_filter);
	}
	region = jf_alloc(bytes, gfp);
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
		.bytes = kmalloc_size_roundup(bytes),
		.creator = creator,
	};
	memcpy(region->rows, desc->rows, desc->nr_rows * sizeof(*desc->rows));
	strings = (char *)&region->rows[desc->nr_rows];
	memcpy(strings, desc->kind, kind_size);
	memcpy(strings + kind_size, desc->name, name_size);
	if (filter_at)
		*(struct jf_filter *)((void *)region + filter_at) = (struct jf_filter){};
	return region;
}

/* All but its rows.  The strings last as long as @region. */
void jf_region_describe(const struct jf_region *region, struct jitframe_desc *desc)
{
	*desc = (struct jitframe_desc){
		.owner = region->owner,
		.kind = jf_region_kind(region),
		.name = jf_region_name(region),
		.start = region->start,
		.size = region->size,
		.code = region->code,
		.flags = region->flags,
		.id = region->id,
		.origin = region->origin,
	};
}

void jf_region_put(struct jf_region *region)
{
	if (refcount_dec_and_test(&region->refs))
		kvfree_rcu(region, rcu);
}

/* Write its name to @symbol, of KSYM_NAME_LEN bytes, as one word of printable ASCII. */
void jf_region_symbol(const struct jf_region *region, char *symbol)
{
	const char *name = jf_region_name(region);

	BUILD_BUG_ON(JITFRAME_MAX_NAME >= KSYM_NAME_LEN);
	for (; *name; name++)
		*symbol++ = isascii(*name) && isgraph(*name) ? *name : '_';
	*symbol = '\0';
}
