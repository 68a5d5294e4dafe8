// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "abi/names.h"
#include "tool/resolve/nearest.h"

struct search {
	uint64_t address, time;
	region_test_t accepts;
	const void *data;
	struct region *best;
};

/* Make @region the best if it qualifies.  Returns false if it is no nearer than the best so far. */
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
 * The @count regions at @dead have one start, so they lived one after another.  Go outwards from
 * the time in both directions, until the regions are further from it than the best.
 */
static void search_one_start(struct search *search, struct region *dead, size_t count)
{
	const size_t before = count_leading(i, count, dead[i].died < search->time);
	size_t at;

	for (at = before; at < count && consider(search, &dead[at]); at++)
		continue;
	for (at = before; at && consider(search, &dead[at - 1]); at--)
		continue;
}

/*
 * Of the regions that are or were at @address, return the one that lived nearest to @time, or NULL.
 * If @accepts isn't NULL, only the regions for which it returns true count.
 */
struct region *nearest_at(const struct table *table, uint64_t address, uint64_t time,
			  region_test_t accepts, const void *data)
{
	size_t end = count_leading(i, table->nr_dead, table->dead[i].start <= address), first;
	struct search search = { address, time, accepts, data };
	struct region *living = living_at(table, address);

	if (living)
		consider(&search, living);
	for (; end && address < table->dead[end - 1].reach; end = first) {
		first = count_leading(i, end, table->dead[i].start < table->dead[end - 1].start);
		search_one_start(&search, table->dead + first, end - first);
	}
	return search.best;
}

/* Each name's entry is at the index of its first region in table->by_name. */
static struct namesakes **names;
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

/* A living region outlasts a dead one.  Of two living regions, the lower is preferred. */
static bool outlasts(const struct region *a, const struct region *b)
{
	if (a->died == b->died)
		return a->start < b->start;
	return !a->died || (b->died && a->died > b->died);
}

static void group_by_size(struct namesakes *namesakes, size_t count)
{
	struct region **sorted = namesakes->memory, **last_to_die = sorted + count;
	struct copies *copies = NULL;
	size_t i;

	qsort(sorted, count, sizeof(*sorted), by_size_and_birth);
	for (i = 0; i < count; i++) {
		struct region *region = sorted[i];

		if (!copies || copies->size != size_of_region(region)) {
			copies = append(namesakes->sizes, namesakes->nr_sizes);
			copies->size = size_of_region(region);
			copies->by_birth = sorted + i;
			copies->last_to_die = last_to_die + i;
		}
		last_to_die[i] = !copies->count || outlasts(region, last_to_die[i - 1]) ?
				 region : last_to_die[i - 1];
		copies->count++;
		copies->with_process |= region->filter.pid;
		namesakes->may_have_lines |= region->program.nr_lines ||
					     is_built_in(region, JF_KIND_BPF_PROG);
	}
}

/* @named and @count, which isn't 0, are from regions_named().  The result is remembered. */
const struct namesakes *index_namesakes(const struct table *table, struct region *const *named,
					size_t count)
{
	struct namesakes **entry;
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
	for (i = 0; i < count; i++)
		if (!options.has_time || lived_at(named[i], options.time))
			(*entry)->memory[kept++] = named[i];
	group_by_size(*entry, kept);
	return *entry;
}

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

/* Call this when the table changes. */
void forget_namesakes(void)
{
	while (nr_names) {
		struct namesakes *entry = names[--nr_names];

		if (entry) {
			free(entry->sizes);
			free(entry->memory);
			free(entry);
		}
	}
	free(names);
	names = NULL;
}
