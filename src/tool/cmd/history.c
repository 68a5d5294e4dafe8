// SPDX-License-Identifier: GPL-2.0
/* jitframe history: list the generated code that has been freed, in the order it was freed. */
#include <stdlib.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/cmd/region.h"
#include "tool/input/load.h"
#include "tool/input/programs.h"
#include "tool/resolve/notes.h"

static struct table table;
static struct selection chosen;
static struct columns columns;

static int by_death(const void *left, const void *right)
{
	const struct region *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->died > b->died) - (a->died < b->died);
}

static void json_dead(struct region *region)
{
	const struct program *program = program_of(&table, region);

	json_open(NULL, '{');
	json_address("start", region->start);
	json_address("end", region->end);
	json_life(region);
	json_bool("has_lines", program->nr_lines);
	json_string("target", program->target);
	json_filter(&region->filter);
	json_close('}');
}

static void add_dead(struct region *region)
{
	const struct program *program = program_of(&table, region);

	add_address_cell(&columns, region->start);
	add_number_cell(&columns, region->end - region->start);
	add_cell(&columns, region->kind);
	add_number_cell(&columns, region->id);
	add_time_cell(&columns, region->born);
	add_time_cell(&columns, region->died);
	add_number_cell(&columns, program->nr_lines);
	add_cell(&columns, region->name);
	add_cell(&columns, program->target ?: region->filter.use);
	if (region->filter.pid)
		add_filter_cells(&columns, region);
	end_row(&columns);
}

/* Is any chosen region a classic BPF filter whose installing process is known? */
static bool has_filter(void)
{
	size_t count = chosen.count;

	while (count && !chosen.regions[count - 1]->filter.pid)
		count--;
	return count;
}

enum status do_history(char **args)
{
	uint64_t lost;
	size_t i;

	check_selectors(args);
	read_table_without_rows(&table);
	warn_if_hidden(&table);
	lost = stat_value(table.source.texts[TEXT_STATS], "history_lost");
	if (lost)
		warn("%" PRIu64 " older entries have been dropped from the history; %s", lost,
		     "to keep more, load the module with a larger history= parameter");
	chosen = select_regions(table.dead, table.nr_dead, args);
	if (chosen.count)
		qsort(chosen.regions, chosen.count, sizeof(*chosen.regions), by_death);

	if (options.json) {
		json_open(NULL, '[');
		for (i = 0; i < chosen.count; i++)
			json_dead(chosen.regions[i]);
		json_close(']');
		return STATUS_OK;
	}
	columns.alignments = "<><>>>><<" FILTER_ALIGNMENTS;
	add_titles(&columns, "START\tSIZE\tKIND\tID\tBORN\tDIED\tLINES\tNAME\tTARGET\t");
	add_titles(&columns, has_filter() ? FILTER_TITLES : "");
	end_row(&columns);
	for (i = 0; i < chosen.count; i++)
		add_dead(chosen.regions[i]);
	while (put_next_row(&columns))
		continue;
	return STATUS_OK;
}
