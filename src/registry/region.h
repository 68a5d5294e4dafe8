/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A region is one contiguous range of generated code.  Its rows are its unwind table: each row
 * says, from some offset on, where the return address and the caller's frame pointer are.
 */
#ifndef _JF_REGISTRY_REGION_H
#define _JF_REGISTRY_REGION_H

#include <linux/llist.h>
#include <linux/rbtree_latch.h>
#include <linux/refcount.h>
#include <linux/string.h>
#include <jitframe/jitframe.h>

/*
 * Which process installed a classic BPF filter, and for what.  Debuggers read this structure from
 * memory dumps, so see root.c before changing its layout.
 */
struct jf_filter {
	/* The history keeps only this part. */
	struct_group_tagged(jf_filter_process, process,
		u32 pid;	/* the process that installed the filter; 0 if nothing is known */
		u16 length;	/* the filter's number of classic BPF instructions; 0 if unknown */
		u8 use;		/* enum jf_use */
		char comm[16];
	);
	/* The id of that process's cgroup in the unified hierarchy, at that time; 0 if unknown. */
	u64 cgroup __packed __aligned(4);
};

/*
 * Once a region is in the registry, its description and rows never change; only its struct
 * jf_filter may be filled in later.  An update replaces the whole region with a new copy.  The
 * registry holds one reference.  A lookup takes no reference, and relies on the region being freed
 * through RCU.
 */
struct jf_region {
	struct latch_tree_node node;
	unsigned long start;
	u32 size;
	u16 nr_rows;
	u8 flags;		/* enum jitframe_flags */
	u8 code;		/* enum jitframe_code */
	unsigned long origin;	/* as in struct jitframe_desc */
	struct module *owner;
	/*
	 * When the code was created, in ns of CLOCK_MONOTONIC; 0 if the code is older than
	 * jitframe's module init.
	 */
	u64 born;
	union {
		struct {	/* while the region is queued for analysis in api/worker.c */
			struct llist_node todo;
			/* The cgroup to charge for the analysed copy of the region, or NULL. */
			struct mem_cgroup *memcg;
		};
		struct rcu_head rcu;
	};
	refcount_t refs;
	u32 id;
	u32 bytes;		/* the size of this allocation */
	uid_t creator;		/* the user who made the code: see base/creator.h */
	struct jitframe_row rows[];	/* followed by the kind, the name, and any jf_filter */
};

struct jf_region *jf_region_new(const struct jitframe_desc *desc, const struct jf_filter *filter,
				uid_t creator, gfp_t gfp);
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

/*
 * Is @what one of jitframe's own struct_ops trampolines?  @what points to a struct jf_region, a
 * struct jitframe_desc or a struct jitframe_info, which all have the members that are used here.
 */
#define jf_is_struct_ops(what)							\
({										\
	const typeof(*(what)) *__what = (what);					\
										\
	__what->owner == THIS_MODULE && !(__what->flags & JITFRAME_AT_ENTRY) &&	\
	__what->code == JITFRAME_CODE_BPF_TRAMPOLINE;				\
})

/* Must @region's address be hidden whenever the addresses of BPF programs are? */
static inline bool jf_region_is_hardened(const struct jf_region *region)
{
	return (region->flags & JITFRAME_HARDENED) || !(region->flags & JITFRAME_LISTED);
}

/* Return the row that applies at @addr, which must be inside @region. */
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
