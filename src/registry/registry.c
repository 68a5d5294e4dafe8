// SPDX-License-Identifier: GPL-2.0
/*
 * The set of regions, by address.  A latch tree lets a lookup run without a
 * lock, even in an NMI that interrupts a writer.  Two tables, which only
 * writers change, answer most lookups before they reach the tree.
 */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/pfn.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "base/stats.h"
#include "registry/history.h"
#include "registry/registry.h"

/* Raw, since deaths are reported in atomic context on PREEMPT_RT too. */
static DEFINE_RAW_SPINLOCK(lock);
static unsigned long count, bytes;
static u64 clock_start;

struct latch_tree_root jf_registry_tree;
u32 jf_registry_page_counts[JF_PAGE_COUNTS];
struct jf_region *jf_registry_cache[JF_CACHE_SIZE];

static __always_inline struct jf_region *to_region(struct latch_tree_node *node)
{
	return container_of(node, struct jf_region, node);
}

static __always_inline bool less(struct latch_tree_node *a, struct latch_tree_node *b)
{
	return to_region(a)->start < to_region(b)->start;
}

static __always_inline int compare(void *key, struct latch_tree_node *node)
{
	const struct jf_region *region = to_region(node);
	unsigned long addr = (unsigned long)key;

	if (addr < region->start)
		return -1;
	return addr - region->start >= region->size;
}

static const struct latch_tree_ops tree_ops = { .less = less, .comp = compare };

const struct jf_region *jf_registry_search(unsigned long addr)
{
	struct latch_tree_node *node = latch_tree_find((void *)addr, &jf_registry_tree, &tree_ops);

	return node ? to_region(node) : NULL;
}

/* The first region that ends above @addr. */
static struct jf_region *first_from(unsigned long addr)
{
	struct rb_node *node = jf_registry_tree.tree[0].rb_node;
	struct jf_region *found = NULL;

	lockdep_assert_held(&lock);
	while (node) {
		struct jf_region *region = container_of(node, struct jf_region, node.node[0]);

		if (jf_region_end(region) > addr) {
			found = region;
			node = node->rb_left;
		} else {
			node = node->rb_right;
		}
	}
	return found;
}

/* The first region that starts at or above @addr. */
const struct jf_region *jf_registry_next(unsigned long addr)
{
	const struct jf_region *region;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	region = first_from(addr);
	if (region && region->start < addr)
		region = first_from(jf_region_end(region));
	raw_spin_unlock_irqrestore(&lock, flags);
	return region;
}

/* The same among those that have no kernel symbol. */
const struct jf_region *jf_registry_next_unlisted(unsigned long addr)
{
	const struct jf_region *region = jf_registry_next(addr);

	while (region && (region->flags & JITFRAME_LISTED))
		region = jf_registry_next(jf_region_end(region));
	return region;
}

/* Return the first region that touches @start to @last, with a new reference; or NULL. */
struct jf_region *jf_registry_get_first(unsigned long start, unsigned long last)
{
	struct jf_region *region;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	region = first_from(start);
	if (region && region->start <= last)
		refcount_inc(&region->refs);
	else
		region = NULL;
	raw_spin_unlock_irqrestore(&lock, flags);
	return region;
}

/* Return @owner's region that starts at @start, with a new reference; or NULL. */
struct jf_region *jf_registry_get(const struct module *owner, unsigned long start)
{
	struct jf_region *region = jf_registry_get_first(start, start);

	if (!region || (region->start == start && region->owner == owner))
		return region;
	jf_region_put(region);
	return NULL;
}

bool jf_registry_holds(const struct jf_region *region)
{
	return jf_registry_next(region->start) == region;
}

/* A scan learns whose a filter is after it has added the region. */
struct jf_filter jf_registry_filter(const struct jf_region *region)
{
	const struct jf_filter *its = jf_region_filter(region);
	struct jf_filter filter = {};
	unsigned long flags;

	if (!its)
		return filter;
	raw_spin_lock_irqsave(&lock, flags);
	filter = *its;
	raw_spin_unlock_irqrestore(&lock, flags);
	return filter;
}

/* Returns false if that was known already of the region at @start. */
bool jf_registry_set_filter(unsigned long start, const struct jf_filter *filter)
{
	const struct jf_region *region;
	struct jf_filter *its;
	unsigned long flags;
	bool known;

	raw_spin_lock_irqsave(&lock, flags);
	region = first_from(start);
	its = region && region->start == start ? jf_region_filter(region) : NULL;
	known = its && its->pid;
	if (its && !known)
		*its = *filter;
	raw_spin_unlock_irqrestore(&lock, flags);
	return !known;
}

unsigned long jf_registry_count(void)
{
	return READ_ONCE(count);
}

/* The memory that the regions take. */
unsigned long jf_registry_bytes(void)
{
	return READ_ONCE(bytes);
}

/* Regions from before this call get no time of birth, and those that have died are forgotten. */
void jf_registry_start_clock(void)
{
	jf_history_clear();
	WRITE_ONCE(clock_start, ktime_get_mono_fast_ns());
}

u64 jf_registry_clock_start(void)
{
	return READ_ONCE(clock_start);
}

static void set_cache(struct jf_region *region, bool present)
{
	unsigned long index = region->start >> JF_CACHE_SHIFT;
	unsigned long last = min((jf_region_end(region) - 1) >> JF_CACHE_SHIFT,
				 index + JF_CACHE_SIZE - 1);

	for (; index <= last; index++) {
		struct jf_region **cached = &jf_registry_cache[index % JF_CACHE_SIZE];

		if (present)
			/* Pairs with READ_ONCE() and the dependency in jf_registry_find(). */
			smp_store_release(cached, region);
		else if (*cached == region)
			WRITE_ONCE(*cached, NULL);
	}
}

/* Count @region in with a @change of 1, or out with -1. */
static void tally(const struct jf_region *region, int change)
{
	unsigned long page, last = PFN_DOWN(jf_region_end(region));

	for (page = PFN_DOWN(region->start); page <= last; page++) {
		u32 *users = &jf_registry_page_counts[page % JF_PAGE_COUNTS];

		WRITE_ONCE(*users, *users + change);
	}
	WRITE_ONCE(count, count + change);
	WRITE_ONCE(bytes, bytes + (long)region->bytes * change);
}

/* The caller drops the registry's reference, after the lock. */
static void unlink(struct jf_region *region)
{
	set_cache(region, false);
	latch_tree_erase(&region->node, &jf_registry_tree, &tree_ops);
	tally(region, -1);
}

/* If there is an @old, both are present for a moment, so that a lookup always finds one. */
static void link(struct jf_region *region, struct jf_region *old)
{
	refcount_inc(&region->refs);
	tally(region, 1);
	latch_tree_insert(&region->node, &jf_registry_tree, &tree_ops);
	set_cache(region, true);
	if (old)
		unlink(old);
}

/* After unlink(), and the lock.  The history is told under the lock, to keep it in order. */
static void finish_death(struct jf_region *region)
{
	jf_count(JF_DEATHS);
	jf_perf_announce(region, true);
	jf_region_put(region);
}

static bool may_succeed(const struct jf_region *region, const struct jf_region *old,
			enum jf_existing existing)
{
	if (existing == JF_KEEP || old->start != region->start || old->owner != region->owner)
		return false;
	return existing == JF_REPLACE ||
	       (old->id == region->id && !strcmp(jf_region_kind(old), jf_region_kind(region)) &&
		(old->origin == region->origin || !region->origin));
}

int jf_registry_add(struct jf_region *region, enum jf_existing existing)
{
	struct jf_region *next, *old = NULL;
	unsigned long flags;
	bool same_code;
	u64 now;

	raw_spin_lock_irqsave(&lock, flags);
	next = first_from(region->start);
	if (next && may_succeed(region, next, existing)) {
		old = next;
		next = first_from(jf_region_end(old));
	}
	if (next && next->start < jf_region_end(region)) {
		raw_spin_unlock_irqrestore(&lock, flags);
		return -EEXIST;
	}
	same_code = old && existing == JF_AMEND;
	now = ktime_get_mono_fast_ns();
	if (same_code)
		region->born = old->born;
	else if (jf_registry_clock_start())
		region->born = now;
	link(region, old);
	if (old && !same_code)
		jf_history_add(old, now);
	raw_spin_unlock_irqrestore(&lock, flags);

	if (same_code) {
		jf_perf_announce(old, true);
		jf_region_put(old);
	} else {
		if (old)
			finish_death(old);
		jf_count(JF_BIRTHS);
	}
	jf_perf_announce(region, false);
	return 0;
}

/* Put @region, a copy of @old, in its place, unless @old has gone. */
int jf_registry_swap(struct jf_region *old, struct jf_region *region)
{
	struct jf_filter *filter = jf_region_filter(region);
	unsigned long flags;
	bool present;

	region->born = old->born;
	raw_spin_lock_irqsave(&lock, flags);
	present = first_from(old->start) == old;
	if (present) {
		if (filter)
			*filter = *jf_region_filter(old);
		link(region, old);
	}
	raw_spin_unlock_irqrestore(&lock, flags);

	if (!present)
		return -ENOENT;
	jf_region_put(old);
	return 0;
}

/*
 * Remove @region, to which the caller holds a reference, against its owner's will, and copy the
 * owner's name to @owner.  Returns false if @region has left the registry already.
 *
 * A reference to a region doesn't keep its owner loaded.  But an unloading module's regions are
 * removed before its struct module is freed, so the name is safe to read while we hold the lock
 * and @region is still in the tree.
 */
bool jf_registry_evict(struct jf_region *region, char owner[MODULE_NAME_LEN])
{
	unsigned long flags;
	bool present;

	raw_spin_lock_irqsave(&lock, flags);
	present = first_from(region->start) == region;
	if (present) {
		strscpy(owner, region->owner->name, MODULE_NAME_LEN);
		unlink(region);
		jf_history_add(region, ktime_get_mono_fast_ns());
	}
	raw_spin_unlock_irqrestore(&lock, flags);

	if (present)
		finish_death(region);
	return present;
}

/*
 * Copy to @owner the name of the module that owns the first region from @start to @last.  Returns
 * false if there is no region.  jf_registry_evict() says why the name is read under the lock.
 */
bool jf_registry_first_owner(unsigned long start, unsigned long last,
			     char owner[MODULE_NAME_LEN])
{
	const struct jf_region *region;
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&lock, flags);
	region = first_from(start);
	found = region && region->start <= last;
	if (found)
		strscpy(owner, region->owner->name, MODULE_NAME_LEN);
	raw_spin_unlock_irqrestore(&lock, flags);
	return found;
}

static unsigned int remove(const struct module *owner, unsigned long start, unsigned long last,
			   bool may_sleep)
{
	unsigned int removed = 0;

	while (start <= last) {
		struct jf_region *region;
		unsigned long flags;
		bool inside, ours;

		raw_spin_lock_irqsave(&lock, flags);
		region = first_from(start);
		inside = region && region->start <= last;
		ours = inside && region->owner == owner;
		if (inside)
			start = jf_region_end(region);
		if (ours) {
			unlink(region);
			jf_history_add(region, ktime_get_mono_fast_ns());
		}
		raw_spin_unlock_irqrestore(&lock, flags);

		if (!inside)
			break;
		if (ours) {
			finish_death(region);
			removed++;
		}
		if (may_sleep)
			cond_resched();
	}
	return removed;
}

/* Remove @owner's regions that touch @start to @last, and return how many. */
unsigned int jf_registry_remove(const struct module *owner, unsigned long start,
				unsigned long last)
{
	return remove(owner, start, last, false);
}

/* The same for all addresses.  Users can make any number of regions, so this may sleep. */
unsigned int jf_registry_remove_all(const struct module *owner)
{
	return remove(owner, 0, ULONG_MAX, true);
}
