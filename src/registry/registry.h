/* SPDX-License-Identifier: GPL-2.0 */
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
 * How many regions touch each page, by its number modulo the size.  A region's end counts
 * too, since that is the return address of a call which is its last instruction.
 */
extern u32 jf_registry_page_counts[JF_PAGE_COUNTS];

/* False for most addresses that have no region, without a search. */
static __always_inline bool jf_registry_may_hold(unsigned long addr)
{
	return READ_ONCE(jf_registry_page_counts[(addr >> PAGE_SHIFT) % JF_PAGE_COUNTS]);
}

/* The last region added at each 64 bytes of addresses, modulo the size; NULL once it dies. */
extern struct jf_region *jf_registry_cache[JF_CACHE_SIZE];

/* Readers: the result lasts while RCU is held or preemption is off. */
const struct jf_region *jf_registry_search(unsigned long addr);
const struct jf_region *jf_registry_next(unsigned long addr);
const struct jf_region *jf_registry_next_unlisted(unsigned long addr);
struct jf_filter jf_registry_filter(const struct jf_region *region);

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

/* What becomes of a region that has the same owner and start as a new one. */
enum jf_existing {
	JF_KEEP,	/* it stays, and the new one is refused */
	JF_REPLACE,	/* it dies, and new code is born */
	JF_AMEND,	/* if it can be the same code, only its description is new; else JF_KEEP */
};

/* Writers: any context but NMI.  The registry takes its own reference. */
int jf_registry_add(struct jf_region *region, enum jf_existing existing);
bool jf_registry_set_filter(unsigned long start, const struct jf_filter *filter);
int jf_registry_swap(struct jf_region *old, struct jf_region *region);
bool jf_registry_evict(struct jf_region *region, char owner[MODULE_NAME_LEN]);
unsigned int jf_registry_remove(const struct module *owner, unsigned long start,
				unsigned long last);
unsigned int jf_registry_remove_all(const struct module *owner);

/* perf.c */
struct perf_event;

bool jf_perf_may_tell(const struct perf_event *event);
void jf_perf_tell(struct perf_event *event, const struct jf_region *region);
void jf_perf_announce(const struct jf_region *region, bool gone);

/* Find the row for a frame.  Safe in any context. */

/* What a step needs of a region, copied out so that the region may die. */
struct jf_rule {
	struct jitframe_row row;
	unsigned int flags;	/* the region's */
	unsigned long resume;	/* in a detour: the address in the code that it left */
};

enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule);

#endif /* _JF_REGISTRY_REGISTRY_H */
