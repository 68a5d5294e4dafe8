// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating and freeing a struct jf_region, which describes one range of generated code.  A single
 * allocation holds the structure, its rows (the unwind table), its kind and name and, for a classic
 * BPF filter, a struct jf_filter.
 */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "base/memory.h"
#include "registry/region.h"

/*
 * Is this one of jitframe's own regions for a classic BPF filter?  Only such a region is allocated
 * with a struct jf_filter.  Adding one to every region would push the regions of eBPF programs into
 * a larger kmalloc size class.
 */
static bool is_classic(const struct module *owner, enum jitframe_code code, u32 id)
{
	return code == JITFRAME_CODE_BPF_PROG && !id && owner == THIS_MODULE;
}

/*
 * Return the struct jf_filter that follows @region's name, or NULL if @region isn't a classic
 * filter.  Once @region is in the registry, access that structure only under the registry's lock,
 * because jf_registry_set_filter() may write to it.
 */
struct jf_filter *jf_region_filter(const struct jf_region *region)
{
	const char *name;

	if (!is_classic(region->owner, region->code, region->id))
		return NULL;
	name = jf_region_name(region);
	return (void *)PTR_ALIGN(name + strlen(name) + 1, __alignof__(struct jf_filter));
}

/*
 * Allocate a region from @desc, which must have been validated and must have rows.  The region is
 * not added to the registry, and the caller gets the only reference.  For a classic filter, @filter
 * says which process installed it, and may be NULL.  Returns NULL if there is no memory.
 */
struct jf_region *jf_region_new(const struct jitframe_desc *desc, const struct jf_filter *filter,
				uid_t creator, gfp_t gfp)
{
	size_t kind_size = strlen(desc->kind) + 1, name_size = strlen(desc->name) + 1;
	struct jf_region *region;
	size_t bytes, filter_at = 0;
	char *strings;

	/*
	 * __GFP_HIGH lets the charge succeed even if the memory cgroup is at its limit.  If the
	 * allocation failed instead, a later rescan would find the code and add its region without
	 * charging anybody.
	 */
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
		*(struct jf_filter *)((void *)region + filter_at) =
			filter ? *filter : (struct jf_filter){};
	return region;
}

/*
 * Fill @desc from @region, except that @desc->rows is left NULL.  The kind and the name point into
 * @region, so they are valid only as long as @region is.
 */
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

/*
 * Copy @region's name to @symbol, which has KSYM_NAME_LEN bytes.  Each space, and each byte that
 * isn't printable ASCII, becomes '_', so that the result can be used as a kernel symbol.
 */
void jf_region_symbol(const struct jf_region *region, char *symbol)
{
	const char *name = jf_region_name(region);

	BUILD_BUG_ON(JITFRAME_MAX_NAME >= KSYM_NAME_LEN);
	for (; *name; name++)
		*symbol++ = isascii(*name) && isgraph(*name) ? *name : '_';
	*symbol = '\0';
}
