// SPDX-License-Identifier: GPL-2.0
/*
 * Find regions (ranges of generated code) by address, time and name.  A region is "living" while
 * its code exists, and "dead" once the code is freed and the region is only in the module's
 * history.
 */
#include <stdlib.h>
#include <string.h>

#include "tool/table/table.h"

const char *const entry_names[NR_ENTRIES] = { "call", "detour", "copy" };
const char *const purpose_names[NR_PURPOSES] = { "cgroups", "functions" };
const char *const lineless_names[NR_LINELESS] = {
	"-", "not-a-program", "no-btf", "freed", "no-access", "not-recorded",
};

static int by_start(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int by_start_and_death(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return by_start(a, b) ?: (a->died > b->died) - (a->died < b->died);
}

/* How many of @regions start at or below @address. */
static size_t count_up_to(const struct region *regions, size_t count, uint64_t address)
{
	return count_leading(i, count, regions[i].start <= address);
}

struct region *living_at(const struct table *table, uint64_t address)
{
	size_t below = count_up_to(table->living, table->nr_living, address);

	return below && address < table->living[below - 1].end ? &table->living[below - 1] : NULL;
}

/* Return the first living region that starts above @address, or NULL if there is none. */
const struct region *living_from(const struct table *table, uint64_t address)
{
	size_t below = count_up_to(table->living, table->nr_living, address);

	return below < table->nr_living ? &table->living[below] : NULL;
}

/*
 * Sort the dead regions for lookups by address, and work out how far back the history is complete.
 * Call this once, after parsing the regions, and only if their addresses aren't hidden.
 */
void index_dead(struct table *table)
{
	const char *stats = table->source.texts[TEXT_STATS];
	uint64_t reach = 0;
	size_t i;

	table->loaded = stat_value(stats, "loaded_ns");
	table->complete_from = table->loaded;
	if (stat_value(stats, "history_lost"))
		table->complete_from = table->nr_dead ? table->dead[0].died : UINT64_MAX;
	/*
	 * The module limits each user's share of the history separately.  So it may have dropped an
	 * entry that is newer than the oldest entry that it still has.
	 */
	if (stat_value(stats, "history_lost_ns") > table->complete_from)
		table->complete_from = stat_value(stats, "history_lost_ns");
	if (table->nr_dead)
		qsort(table->dead, table->nr_dead, sizeof(*table->dead), by_start_and_death);

	for (i = 0; i < table->nr_dead; i++) {
		struct region *dead = &table->dead[i], *same = living_at(table, dead->start);

		/*
		 * The region was freed after we read the list of living regions and before we read
		 * the history, so it is in both.  Keep the first entry, and make this one empty.
		 */
		if (same && same->start == dead->start && same->born == dead->born) {
			same->died = dead->died;
			dead->end = dead->start;
		}
		reach = dead->end > reach ? dead->end : reach;
		dead->reach = reach;
	}
}

static void free_regions(struct region *regions, size_t count)
{
	size_t i, j;

	for (i = 0; i < count; i++) {
		struct program *program = &regions[i].program;

		for (j = 0; j < program->nr_lines; j++) {
			free(program->lines[j].file);
			free(program->lines[j].text);
		}
		for (j = 0; j < NR_PURPOSES; j++)
			free(program->purposes[j].all);
		free(program->lines);
		free(program->type);
		free(program->target);
		free(regions[i].rows);
	}
	free(regions);
}

void free_table(struct table *table)
{
	size_t i;

	free_regions(table->living, table->nr_living);
	free_regions(table->dead, table->nr_dead);
	for (i = 0; i < NR_TEXTS; i++)
		free(table->strings[i]);
	free(table->by_name);
	free(table->kept);
	free_source(&table->source);
}

/*
 * Iterate over the regions, living or dead, that contain @address.  Set *@cursor to 0 before the
 * first call.  Each call returns another region, or NULL at the end.
 */
struct region *next_at(const struct table *table, uint64_t address, size_t *cursor)
{
	struct region *region;

	if (!*cursor) {
		*cursor = count_up_to(table->dead, table->nr_dead, address) + 1;
		region = living_at(table, address);
		if (region)
			return region;
	}
	while (*cursor > 1 && address < table->dead[*cursor - 2].reach) {
		region = &table->dead[--*cursor - 1];
		if (address < region->end)
			return region;
	}
	return NULL;
}

/* Is @a still living, or was it freed after @b?  Also true if @b is NULL. */
static bool outlived(const struct region *a, const struct region *b)
{
	return !b || !a->died || (b->died && a->died > b->died);
}

static void consider(struct match *match, struct region *region)
{
	const struct region *earlier = region;

	if (options.has_time) {
		if (lived_at(region, options.time) && outlived(region, match->region))
			match->region = region;
		return;
	}
	if (outlived(region, match->region)) {
		earlier = match->region;
		match->region = region;
	}
	if (!earlier)
		return;
	match->nr_earlier++;
	if (outlived(earlier, match->earlier))
		match->earlier = earlier;
}

/*
 * Find the region that was at @address at the time given with --at.  Without --at, find the most
 * recent region there, and also count the regions that had the address before it.
 */
struct match look_up(const struct table *table, uint64_t address)
{
	struct match match = {};
	struct region *region;
	size_t cursor = 0;

	while ((region = next_at(table, address, &cursor)))
		consider(&match, region);
	return match;
}

static int by_name(const void *left, const void *right)
{
	const struct region *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->name, b->name) ?: !!a->died - !!b->died ?: by_start(a, b);
}

/* Return all regions, sorted by name.  Among those of one name, the living come first. */
struct region **regions_by_name(struct table *table)
{
	size_t all = table->nr_living + table->nr_dead, i;

	if (table->by_name)
		return table->by_name;
	table->by_name = zalloc(all, sizeof(*table->by_name));
	for (i = 0; i < table->nr_living; i++)
		table->by_name[i] = &table->living[i];
	for (i = 0; i < table->nr_dead; i++)
		table->by_name[table->nr_living + i] = &table->dead[i];
	qsort(table->by_name, all, sizeof(*table->by_name), by_name);
	return table->by_name;
}

static int compare_name(const struct region *region, const char *name, size_t size)
{
	return strncmp(region->name, name, size) ?: region->name[size] != '\0';
}

/*
 * Return the regions, living and dead, whose name is the @size bytes at @name, and set *@count.
 * @name needs no terminator and must contain no NUL.  The result points into table->by_name.
 */
struct region **regions_named(struct table *table, const char *name, size_t size, size_t *count)
{
	struct region **sorted = regions_by_name(table);
	size_t all = table->nr_living + table->nr_dead;
	size_t first = count_leading(i, all, compare_name(sorted[i], name, size) < 0);

	*count = count_leading(i, all, compare_name(sorted[i], name, size) <= 0) - first;
	return sorted + first;
}

struct region **living_named(struct table *table, const char *name, size_t *count)
{
	struct region **named = regions_named(table, name, strlen(name), count);

	while (*count && named[*count - 1]->died)
		--*count;
	return named;
}

/*
 * Is @region of @kind, and registered by jitframe itself and not by another module?  The history
 * doesn't record owners, so only the kind is compared for a dead region.
 */
bool is_built_in(const struct region *region, const char *kind)
{
	return !strcmp(region->kind, kind) &&
	       (!region->owner || !strcmp(region->owner, "jitframe"));
}

/* Is @name the symbol of @region, or the part of that symbol after "bpf_prog_TAG_"? */
bool is_called(const struct region *region, const char *name)
{
	int prefix = 0;
	char tag[17];

	if (!strcmp(region->name, name))
		return true;
	return sscanf(region->name, "bpf_prog_%16[0-9a-f]_%n", tag, &prefix) == 1 && prefix &&
	       !strcmp(region->name + prefix, name);
}

const struct line *line_at(const struct program *program, uint32_t offset)
{
	size_t low = 0, high = program->nr_lines;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (program->lines[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low && program->lines[low - 1].number ? &program->lines[low - 1] : NULL;
}

/*
 * Explain why an offset in @program has no source line.  Returns NULL if the code isn't a BPF
 * program, since nobody expects a source line then.
 */
const char *why_no_line(const struct program *program)
{
	static const char *const reasons[NR_LINELESS] = {
		[HAS_LINES]	= "the compiler gave this instruction none",
		[NO_BTF]	= "the program was loaded without BTF; compile it with -g",
		[FREED]		= "none was kept when the program was freed",
		[NO_ACCESS]	= "the kernel withheld it; that takes CAP_SYS_ADMIN",
		[NOT_RECORDED]	= "only an export of a running kernel has lines",
	};

	return reasons[program->lineless];
}
