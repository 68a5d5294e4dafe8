/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registry holds a region for each range of generated code, and finds it by address.  A
 * region's rows are its unwind table.  This header declares the functions of registry.c and rule.c.
 */
#ifndef _JF_REGISTRY_REGISTRY_H
#define _JF_REGISTRY_REGISTRY_H

#include <linux/module.h>
#include <jitframe/jitframe.h>

#include "base/stats.h"
#include "registry/region.h"

#define JF_PAGE_COUNTS	8192
#define JF_CACHE_SIZE	32768
#define JF_CACHE_SHIFT	6

extern struct latch_tree_root jf_registry_tree;

/*
 * For each page, the number of regions that overlap it.  The index is the page number modulo
 * JF_PAGE_COUNTS, so several pages share a counter.  The first byte after a region counts as part
 * of the region: if the last instruction is a call, that byte is its return address.
 */
extern u32 jf_registry_page_counts[JF_PAGE_COUNTS];

/* A quick test before searching the tree.  If it returns false, no region contains @addr. */
static __always_inline bool jf_registry_may_hold(unsigned long addr)
{
	return READ_ONCE(jf_registry_page_counts[(addr >> PAGE_SHIFT) % JF_PAGE_COUNTS]);
}

/*
 * A direct-mapped cache for jf_registry_find().  Each 64-byte block of addresses maps to one entry,
 * modulo JF_CACHE_SIZE.  An entry points to the region that was last added in any of its blocks,
 * and is set to NULL when that region is removed.
 */
extern struct jf_region *jf_registry_cache[JF_CACHE_SIZE];

/*
 * Lookups.  A returned region carries no reference, so the caller may use it only while it holds
 * rcu_read_lock() or has preemption off.
 */
const struct jf_region *jf_registry_search(unsigned long addr);
const struct jf_region *jf_registry_next(unsigned long addr);
const struct jf_region *jf_registry_next_unlisted(unsigned long addr);
struct jf_filter jf_registry_filter(const struct jf_region *region);

/* Return the region that contains @addr, or NULL.  Takes no lock, and works in an NMI. */
static __always_inline const struct jf_region *jf_registry_find(unsigned long addr)
{
	unsigned int index = (addr >> JF_CACHE_SHIFT) % JF_CACHE_SIZE;
	const struct jf_region *cached = READ_ONCE(jf_registry_cache[index]);

	if (likely(cached && addr - cached->start < cached->size))
		return cached;
	return jf_registry_may_hold(addr) ? jf_registry_search(addr) : NULL;
}

struct jf_region *jf_registry_get_first(unsigned long start, unsigned long last);
struct jf_region *jf_registry_get(const struct module *owner, unsigned long start);
bool jf_registry_holds(const struct jf_region *region);
bool jf_registry_first_owner(unsigned long start, unsigned long last, char owner[MODULE_NAME_LEN]);
unsigned long jf_registry_count(void);
unsigned long jf_registry_bytes(void);
void jf_registry_start_clock(void);
u64 jf_registry_clock_start(void);

/* What jf_registry_add() does if a region with the same owner and start exists already. */
enum jf_existing {
	JF_KEEP,	/* keep the old region, and refuse the new one */
	JF_REPLACE,	/* the code is new: move the old region to the history */
	/*
	 * If the two regions have the same id and kind, and the new one gives no different origin,
	 * they describe the same code: replace the old region, but keep its time of birth and
	 * record no death.  Otherwise act as JF_KEEP.
	 */
	JF_AMEND,
};

/*
 * Changes to the registry.  They may be made in any context but NMI, except that
 * jf_registry_remove_all() may sleep.  The registry takes its own reference to a region that it is
 * given, so the caller keeps its reference.
 */
int jf_registry_add(struct jf_region *region, enum jf_existing existing);
bool jf_registry_set_filter(unsigned long start, const struct jf_filter *filter);
int jf_registry_swap(struct jf_region *old, struct jf_region *region);
bool jf_registry_evict(struct jf_region *region, char owner[MODULE_NAME_LEN]);
unsigned int jf_registry_remove(const struct module *owner, unsigned long start,
				unsigned long last);
unsigned int jf_registry_remove_all(const struct module *owner);

/* rule.c */

/*
 * What the unwinder needs in order to step out of one frame.  It is copied from the region, so it
 * stays usable if the region is freed during the step.
 */
struct jf_rule {
	struct jitframe_row row;
	unsigned int flags;	/* the region's enum jitframe_flags */
	/*
	 * For a JITFRAME_ROW_DETOUR row, whose code was entered by a jump: the address in the
	 * original function that the frame stands for.  Otherwise 0.
	 */
	unsigned long resume;
};

enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule);

#endif /* _JF_REGISTRY_REGISTRY_H */
