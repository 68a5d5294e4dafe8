/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_REGISTRY_REGION_H
#define _JF_REGISTRY_REGION_H

#include <linux/llist.h>
#include <linux/rbtree_latch.h>
#include <linux/refcount.h>
#include <linux/string.h>
#include <jitframe/jitframe.h>

/* Whose classic filter a region is.  A debugger reads this: see root.c. */
struct jf_filter {
	u32 pid;	/* of a process; 0 if nothing is known */
	u16 length;	/* in classic instructions; 0 if unknown */
	u8 use;		/* enum jf_use */
	char comm[16];
};

/*
 * But for its filter, a region never changes once it is in the registry: an update swaps in a copy.
 * The registry holds one reference, and readers rely on RCU.
 */
struct jf_region {
	struct latch_tree_node node;
	unsigned long start;
	u32 size;
	u16 nr_rows;
	u8 flags;		/* enum jitframe_flags */
	u8 code;		/* enum jitframe_code */
	unsigned long origin;
	struct module *owner;
	u64 born;		/* CLOCK_MONOTONIC; 0 if before the module was loaded */
	union {
		struct {	/* while it waits for the worker */
			struct llist_node todo;
			struct mem_cgroup *memcg;	/* which pays for it, or NULL */
		};
		struct rcu_head rcu;
	};
	refcount_t refs;
	u32 id;
	u32 bytes;		/* of memory */
	uid_t creator;		/* see base/creator.h */
	struct jitframe_row rows[];	/* then the kind, the name, and any jf_filter */
};

struct jf_region *jf_region_new(const struct jitframe_desc *desc, uid_t creator, gfp_t gfp);
void jf_region_describe(const struct jf_region *region, struct jitframe_desc *desc);
struct jf_filter *jf_region_filter(const struct jf_region *region);
void jf_region_put(struct jf_region *region);
void jf_region_symbol(const struct jf_region *region, char *symbol);

static inline unsigned long jf_region_end(const struct jf_region *region)
{
	return region->start + region->size;
}

static inline const char *jf_region_kind(const struct jf_region *region)
{
	return (const char *)&region->rows[region->nr_rows];
}

static inline const char *jf_region_name(const struct jf_region *region)
{
	const char *kind = jf_region_kind(region);

	return kind + strlen(kind) + 1;
}

/* Is its address hidden along with those of BPF programs? */
static inline bool jf_region_is_hardened(const struct jf_region *region)
{
	return (region->flags & JITFRAME_HARDENED) || !(region->flags & JITFRAME_LISTED);
}

/* The row that holds at @addr, which is in @region. */
static inline const struct jitframe_row *jf_region_row(const struct jf_region *region,
						       unsigned long addr)
{
	const struct jitframe_row *row = region->rows;
	unsigned int nr = region->nr_rows;
	u32 offset = addr - region->start;

	while (nr > 1) {
		unsigned int half = nr / 2;

		if (row[half].offset <= offset)
			row += half;
		nr -= half;
	}
	return row;
}

#endif /* _JF_REGISTRY_REGION_H */
