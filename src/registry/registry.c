// SPDX-License-Identifier: GPL-2.0
/*
 * The registry: the set of all regions (ranges of generated code), ordered by address.  Adding a
 * region is called its birth, and removing it its death.
 *
 * The regions are in a latch tree, so a lookup needs no lock and works even in an NMI that
 * interrupts a writer.  Most lookups never reach the tree: jf_registry_cache answers most hits, and
 * jf_registry_page_counts rejects most addresses that are in no region.  Only writers change those
 * two tables, so a lookup writes no shared memory.
 */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/pfn.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "base/stats.h"
#include "registry/history.h"
#include "registry/perf.h"
#include "registry/registry.h"

/*
 * Serialises the writers.  It is a raw spinlock because regions are removed in atomic context, even
 * on PREEMPT_RT.
 */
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

/* Return the region that contains @addr, or else the next region above @addr, or else NULL. */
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

/* Return the first region that starts at or above @addr, or NULL if there is none. */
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

/* Like jf_registry_next(), but skip the regions that have a kernel symbol (JITFRAME_LISTED). */
const struct jf_region *jf_registry_next_unlisted(unsigned long addr)
{
	const struct jf_region *region = jf_registry_next(addr);

	while (region && (region->flags & JITFRAME_LISTED))
		region = jf_registry_next(jf_region_end(region));
	return region;
}

/*
 * Return the first region that overlaps the range from @start to @last inclusive, or NULL if there
 * is none.  The caller must drop the reference with jf_region_put().
 */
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

/*
 * Return @owner's region that starts exactly at @start, or NULL if there is none.  The caller must
 * drop the reference with jf_region_put().
 */
struct jf_region *jf_registry_get(const struct module *owner, unsigned long start)
{
	struct jf_region *region = jf_registry_get_first(start, start);

	if (!region || (region->start == start && region->owner == owner))
		return region;
	jf_region_put(region);
	return NULL;
}

/* Is @region still in the registry?  False once it has been removed, or replaced by a copy. */
bool jf_registry_holds(const struct jf_region *region)
{
	return jf_registry_next(region->start) == region;
}

/*
 * Return a copy of @region's struct jf_filter, or zeros if @region isn't a classic BPF filter.  The
 * copy is made under the lock because jf_registry_set_filter() may be writing the structure: a scan
 * for existing filters adds the region first, and finds the filter's process afterwards.
 */
struct jf_filter jf_registry_filter(const struct jf_region *region)
{
	const struct jf_filter *stored = jf_region_filter(region);
	struct jf_filter filter = {};
	unsigned long flags;

	if (!stored)
		return filter;
	raw_spin_lock_irqsave(&lock, flags);
	filter = *stored;
	raw_spin_unlock_irqrestore(&lock, flags);
	return filter;
}

/*
 * Record which process installed the classic filter whose region starts at @start.  If the region
 * already names a process, change nothing and return false.  Otherwise return true, even if there
 * is no such region.
 */
bool jf_registry_set_filter(unsigned long start, const struct jf_filter *filter)
{
	const struct jf_region *region;
	struct jf_filter *stored;
	unsigned long flags;
	bool known;

	raw_spin_lock_irqsave(&lock, flags);
	region = first_from(start);
	stored = region && region->start == start ? jf_region_filter(region) : NULL;
	known = stored && stored->pid;
	if (stored && !known)
		*stored = *filter;
	raw_spin_unlock_irqrestore(&lock, flags);
	return !known;
}

unsigned long jf_registry_count(void)
{
	return READ_ONCE(count);
}

/* Return the bytes of memory that the registered struct jf_regions take. */
unsigned long jf_registry_bytes(void)
{
	return READ_ONCE(bytes);
}

/*
 * Module init calls this after its scan for existing code.  Regions that were added earlier keep a
 * time of birth of 0, since their code's age is unknown; later regions get the current time.  The
 * history is emptied, which drops the load-time self-test's regions from it.
 */
void jf_registry_start_clock(void)
{
	jf_history_clear();
	WRITE_ONCE(clock_start, ktime_get_mono_fast_ns());
}

u64 jf_registry_clock_start(void)
{
	return READ_ONCE(clock_start);
}

/*
 * Point the entries of jf_registry_cache that cover @region at it or, if not @present, clear those
 * entries that still point at it.
 */
static void set_cache(struct jf_region *region, bool present)
{
	unsigned long index = region->start >> JF_CACHE_SHIFT;
	unsigned long last = min((jf_region_end(region) - 1) >> JF_CACHE_SHIFT,
				 index + JF_CACHE_SIZE - 1);

	for (; index <= last; index++) {
		struct jf_region **cached = &jf_registry_cache[index % JF_CACHE_SIZE];

		if (present)
			/*
			 * Make @region's fields visible before the pointer to it.  Pairs with the
			 * READ_ONCE() of the cache entry in jf_registry_find(), whose reads of the
			 * fields depend on that pointer.
			 */
			smp_store_release(cached, region);
		else if (*cached == region)
			WRITE_ONCE(*cached, NULL);
	}
}

/*
 * Update jf_registry_page_counts and the totals.  @change is 1 when @region is added, and -1 when
 * it is removed.
 */
static void adjust_counts(const struct jf_region *region, int change)
{
	unsigned long page, last = PFN_DOWN(jf_region_end(region));

	for (page = PFN_DOWN(region->start); page <= last; page++) {
		u32 *users = &jf_registry_page_counts[page % JF_PAGE_COUNTS];

		WRITE_ONCE(*users, *users + change);
	}
	WRITE_ONCE(count, count + change);
	WRITE_ONCE(bytes, bytes + (long)region->bytes * change);
}

/*
 * Take @region out of the tree and the tables.  The caller holds the lock, and must drop the
 * registry's reference to @region after unlocking.
 */
static void unlink(struct jf_region *region)
{
	set_cache(region, false);
	latch_tree_erase(&region->node, &jf_registry_tree, &tree_ops);
	adjust_counts(region, -1);
}

/*
 * Put @region into the tree and the tables, under the lock.  If it replaces @old, unlink @old only
 * afterwards, so that a concurrent lookup always finds one of the two.
 */
static void link(struct jf_region *region, struct jf_region *old)
{
	refcount_inc(&region->refs);
	adjust_counts(region, 1);
	latch_tree_insert(&region->node, &jf_registry_tree, &tree_ops);
	set_cache(region, true);
	if (old)
		unlink(old);
}

/*
 * The part of a removal that comes after unlink() and after unlocking: count the death, notify
 * perf, and drop the registry's reference.  jf_history_add() is not called here but under the lock,
 * so that the history lists deaths in the order in which they happened.
 */
static void finish_death(struct jf_region *region)
{
	jf_count(JF_DEATHS);
	jf_perf_announce(region, true);
	jf_region_put(region);
}

/* May the new @region take the place of @old?  See enum jf_existing. */
static bool may_replace(const struct jf_region *region, const struct jf_region *old,
			enum jf_existing existing)
{
	if (existing == JF_KEEP || old->start != region->start || old->owner != region->owner)
		return false;
	return existing == JF_REPLACE ||
	       (old->id == region->id && !strcmp(jf_region_kind(old), jf_region_kind(region)) &&
		(old->origin == region->origin || !region->origin));
}

/*
 * Add @region.  @existing says what happens to a region with the same owner and start.  Returns 0,
 * or -EEXIST if @region overlaps a region that it may not replace.
 */
int jf_registry_add(struct jf_region *region, enum jf_existing existing)
{
	struct jf_region *next, *old = NULL;
	unsigned long flags;
	bool same_code;
	u64 now;

	raw_spin_lock_irqsave(&lock, flags);
	next = first_from(region->start);
	if (next && may_replace(region, next, existing)) {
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

/*
 * Replace @old with @region, which describes the same code with new rows.  This counts as neither a
 * birth nor a death.  Returns 0, or -ENOENT if @old has been removed or replaced meanwhile.
 */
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
 * Remove @region although its owner hasn't unregistered it, and copy the owning module's name to
 * @owner.  The caller holds a reference to @region.  Returns false if @region has left the registry
 * already.
 *
 * A reference to a region doesn't keep its owner loaded.  But an unloading module's regions are
 * removed before its struct module is freed, so the name is safe to read while we hold the lock and
 * @region is still in the tree.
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

/*
 * Remove each region of @owner that overlaps the range from @start to @last inclusive, and return
 * how many were removed.  Doesn't sleep.
 */
unsigned int jf_registry_remove(const struct module *owner, unsigned long start,
				unsigned long last)
{
	return remove(owner, start, last, false);
}

/*
 * Remove all of @owner's regions, and return how many were removed.  Unprivileged users can create
 * any number of filters, so this calls cond_resched() between regions, and may sleep.
 */
unsigned int jf_registry_remove_all(const struct module *owner)
{
	return remove(owner, 0, ULONG_MAX, true);
}
