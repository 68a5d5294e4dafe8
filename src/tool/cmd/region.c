// SPDX-License-Identifier: GPL-2.0
/* The columns and JSON members with which list, show and history describe a region. */
#include "tool/base/print.h"
#include "tool/cmd/region.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"
#include "tool/resolve/notes.h"

void warn_if_hidden(const struct table *table)
{
	if (table->hidden)
		warn("some addresses are hidden: %s", why_addresses_are_hidden());
}

void json_region(struct table *table, struct region *region)
{
	const struct program *program = attached_program_of(table, region);

	json_address("start", region->start);
	json_address("end", region->end);
	json_string("name", region->name);
	json_string("kind", region->kind);
	json_string("layout", region->layout);
	json_string("owner", region->owner);
	json_time("born", region->born);
	json_id("id", region->id);
	json_string("type", program->type ?: region->filter.use);
	json_string("target", program->target);
	json_filter(&region->filter);
}

/* Is any region in @chosen a classic BPF filter whose installing process is known? */
bool has_filter(struct selection chosen)
{
	while (chosen.count && !chosen.regions[chosen.count - 1]->filter.pid)
		chosen.count--;
	return chosen.count;
}

/*
 * Add the LENGTH, PID and COMM cells if @region is a classic BPF filter whose installing process is
 * known.  The line of any other region ends before these columns.
 */
void add_filter_cells(struct columns *columns, const struct region *region)
{
	if (!region->filter.pid)
		return;
	add_number_cell(columns, region->filter.length);
	add_number_cell(columns, region->filter.pid);
	add_cell(columns, region->filter.comm);
}

/*
 * Fill @columns with a line for each region in @chosen, and print only the line of titles.  The
 * caller prints the regions' lines with put_next_row().
 */
void tabulate(struct columns *columns, struct table *table, struct selection chosen)
{
	size_t i;

	columns->alignments = "<><<><<<" FILTER_ALIGNMENTS;
	add_titles(columns, "START\tSIZE\tKIND\tLAYOUT\tID\tTYPE\tNAME\tTARGET\t");
	add_titles(columns, has_filter(chosen) ? FILTER_TITLES : "");
	end_row(columns);
	for (i = 0; i < chosen.count; i++) {
		struct region *region = chosen.regions[i];
		const struct program *program = attached_program_of(table, region);

		add_address_cell(columns, region->start);
		add_format(&columns->cells, "%" PRIu64 "\t", region->end - region->start);
		add_cell(columns, region->kind);
		add_cell(columns, region->layout);
		add_number_cell(columns, region->id);
		add_cell(columns, program->type ?: region->filter.use);
		add_cell(columns, region->name);
		add_cell(columns, program->target);
		add_filter_cells(columns, region);
		end_row(columns);
	}
	put_next_row(columns);
}
