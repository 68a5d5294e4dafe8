// SPDX-License-Identifier: GPL-2.0
/*
 * Find the region that lived nearest to a time, among all those that have been at one address or
 * have had one name.  Both searches bisect sorted arrays, because there can be 100,000 candidates.
 */
#include <stdlib.h>

#include "abi/names.h"
#include "tool/resolve/nearest.h"

struct search {
	uint64_t address, time;
	enum side side;
	region_test_t accepts;
	const void *data;
	struct region *best;
};

/*
 * Make @region the search's best result if it is nearer in time than the best so far, contains the
 * address and passes the caller's test.  Returns false if @region is no nearer in time, which tells
 * the caller to stop searching in that direction.
 */
static bool consider(struct search *search, struct region *region)
{
	if (search->best &&
	    time_from_life(region, search->time) >= time_from_life(search->best, search->time))
		return false;
	if (search->address < region->end &&
	    (!search->accepts || search->accepts(region, search->data)))
		search->best = region;
	return true;
}

/*
 * Search the @count freed regions at @dead, which all start at the same address.  They can't have
 * existed at the same time, so their order of death is also their order of birth.  Bisect to the
 * search's time, and go outwards in both directions until the regions are no nearer than the best.
 */
static void search_one_start(struct search *search, struct region *dead, size_t count)
{
	const size_t before = count_leading(i, count, dead[i].died < search->time);
	size_t at;

	if (search->side & NOT_YET_FREED)
		for (at = before; at < count && consider(search, &dead[at]); at++)
			continue;
	if (search->side & FREED_BY_THEN)
		for (at = before; at && consider(search, &dead[at - 1]); at--)
			continue;
}

/*
 * Of the regions that are or were at @address, return the one that lived nearest to @time, or NULL.
 * Only the regions on that @side of @time count.  If @accepts isn't NULL, only the regions for
 * which it returns true count.
 */
struct region *nearest_at(const struct table *table, uint64_t address, uint64_t time,
			  enum side side, region_test_t accepts, const void *data)
{
	size_t end = count_leading(i, table->nr_dead, table->dead[i].start <= address), first;
	struct search search = { address, time, side, accepts, data };
	struct region *living = living_at(table, address);

	/* A region that was freed while the table was being read is still among the living. */
	if (living &&
	    (side & (living->died && living->died < time ? FREED_BY_THEN : NOT_YET_FREED)))
		consider(&search, living);
	for (; end && address < table->dead[end - 1].reach; end = first) {
		first = count_leading(i, end, table->dead[i].start < table->dead[end - 1].start);
		search_one_start(&search, table->dead + first, end - first);
	}
	return search.best;
}

/*
 * A cache for group_of_name().  A name's entry has the same index as the first region of that name
 * in table->by_name.
 */
static struct name_group **names;
static size_t nr_names;

static uint64_t size_of_region(const struct region *region)
{
	return region->end - region->start;
}

static int by_size_and_birth(const void *left, const void *right)
{
	const struct region *a = *(void *const *)left, *b = *(void *const *)right;

	if (size_of_region(a) != size_of_region(b))
		return size_of_region(a) < size_of_region(b) ? -1 : 1;
	return (a->born > b->born) - (a->born < b->born);
}

/*
 * Did @a live until later than @b?  A living region outlasts a freed one.  If both are living, or
 * were freed at the same time, the region at the lower address wins.
 */
static bool outlasts(const struct region *a, const struct region *b)
{
	if (a->died == b->died)
		return a->start < b->start;
	return !a->died || (b->died && a->died > b->died);
}

static int by_time(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/*
 * Sort the first @count regions in group->memory, and make an entry of group->sizes for each size.
 */
static void group_by_size(struct name_group *group, size_t count)
{
	struct region **sorted = group->memory, **last_to_die = sorted + count;
	struct copies *copies = NULL;
	size_t i;

	qsort(sorted, count, sizeof(*sorted), by_size_and_birth);
	for (i = 0; i < count; i++) {
		struct region *region = sorted[i];

		if (!copies || copies->size != size_of_region(region)) {
			copies = append(group->sizes, group->nr_sizes);
			copies->size = size_of_region(region);
			copies->by_birth = sorted + i;
			copies->last_to_die = last_to_die + i;
			copies->deaths = group->deaths + i;
		}
		group->deaths[i] = region->died ?: UINT64_MAX;
		last_to_die[i] = !copies->count || outlasts(region, last_to_die[i - 1]) ?
				 region : last_to_die[i - 1];
		copies->count++;
		copies->with_process |= region->filter.pid;
		group->may_have_lines |= region->program.nr_lines ||
					 is_built_in(region, JF_KIND_BPF_PROG);
	}
	for (i = 0; i < group->nr_sizes; i++)
		qsort(group->sizes[i].deaths, group->sizes[i].count, sizeof(uint64_t), by_time);
}

/*
 * Return the regions of one name, grouped by size for nearest_copy().  @named and @count must come
 * from regions_named(), and @count must not be 0.  The result is cached until forget_name_groups().
 */
const struct name_group *group_of_name(const struct table *table, struct region *const *named,
				       size_t count)
{
	struct name_group **entry;
	size_t kept = 0, i;

	if (!names) {
		nr_names = table->nr_living + table->nr_dead;
		names = zalloc(nr_names, sizeof(*names));
	}
	entry = &names[named - table->by_name];
	if (*entry)
		return *entry;

	*entry = zalloc(1, sizeof(**entry));
	(*entry)->memory = zalloc(2 * count, sizeof(*named));
	(*entry)->deaths = zalloc(count, sizeof(uint64_t));
	for (i = 0; i < count; i++)
		if (!options.has_time || lived_at(named[i], options.time))
			(*entry)->memory[kept++] = named[i];
	group_by_size(*entry, kept);
	return *entry;
}

/* Return whichever of @a and @b lived nearer to @time.  @b may be NULL. */
static struct region *nearer(struct region *a, struct region *b, uint64_t time)
{
	if (b && time_from_life(a, time) == time_from_life(b, time))
		return outlasts(a, b) ? a : b;
	return !b || time_from_life(a, time) < time_from_life(b, time) ? a : b;
}

/*
 * Return whichever lived nearest to @time: one of @copies, or @rival, which may be NULL.  Only two
 * copies can be nearest: the last to die of those born by @time, and the first born after it.
 */
struct region *nearest_copy(const struct copies *copies, uint64_t time, struct region *rival)
{
	const size_t born = count_leading(i, copies->count, copies->by_birth[i]->born <= time);

	if (born)
		rival = nearer(copies->last_to_die[born - 1], rival, time);
	return born < copies->count ? nearer(copies->by_birth[born], rival, time) : rival;
}

/* Return how many of @copies existed at @time. */
size_t count_living_at(const struct copies *copies, uint64_t time)
{
	return count_leading(i, copies->count, copies->by_birth[i]->born <= time) -
	       count_leading(i, copies->count, copies->deaths[i] < time);
}

/* Free the cache of group_of_name().  Call this whenever the table is read again. */
void forget_name_groups(void)
{
	while (nr_names) {
		struct name_group *entry = names[--nr_names];

		if (entry) {
			free(entry->sizes);
			free(entry->memory);
			free(entry->deaths);
			free(entry);
		}
	}
	free(names);
	names = NULL;
}
