// SPDX-License-Identifier: GPL-2.0
/* The columns and JSON members with which list, show and history describe a region. */
#include "tool/base/print.h"
#include "tool/cmd/region.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"
#include "tool/resolve/notes.h"

/* A cell of the table lists at most this many cgroups or functions.  The JSON has all of them. */
#define MAX_NAMES	4

/* The columns after TARGET.  A line ends after the last of these for which it has a value. */
enum extent { TO_TARGET, TO_COMM, TO_CGROUP, TO_FUNCTIONS };

void warn_if_hidden(const struct table *table)
{
	if (table->hidden)
		warn("some addresses are hidden: %s", why_addresses_are_hidden());
}

void json_region(struct table *table, struct region *region)
{
	const struct program *program = attached_program_of(table, region);
	enum purpose which;
	size_t i;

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
	for (which = 0; which < NR_PURPOSES; which++) {
		json_open(purpose_names[which], '[');
		for (i = 0; i < program->purposes[which].count; i++)
			json_string(NULL, program->purposes[which].all[i]);
		json_close(']');
	}
}

/* Add the LENGTH, PID and COMM cells, which have values if @region is a classic BPF filter. */
void add_filter_cells(struct columns *columns, const struct region *region)
{
	add_number_cell(columns, region->filter.length);
	add_number_cell(columns, region->filter.pid);
	add_cell(columns, region->filter.comm);
}

/* Add a cell such as "vfs_read,vfs_write", or "a,b,c,d,+12" if 12 names are left out. */
static void add_names_cell(struct columns *columns, const struct names *names)
{
	size_t i;

	for (i = 0; i < names->count && i < MAX_NAMES; i++) {
		add_text(&columns->cells, i ? "," : "");
		add_name(&columns->cells, names->all[i], ",");
	}
	if (i < names->count)
		add_format(&columns->cells, ",+%zu", names->count - i);
	add_text(&columns->cells, i ? "\t" : "-\t");
}

static enum extent extent_of(struct table *table, struct region *region)
{
	const struct names *purposes = attached_program_of(table, region)->purposes;

	if (purposes[PURPOSE_FUNCTIONS].count)
		return TO_FUNCTIONS;
	if (purposes[PURPOSE_CGROUPS].count)
		return TO_CGROUP;
	return region->filter.pid ? TO_COMM : TO_TARGET;
}

/*
 * Fill @columns with a line for each region in @chosen, and print only the line of titles.  The
 * caller prints the regions' lines with put_next_row().
 */
void tabulate(struct columns *columns, struct table *table, struct selection chosen)
{
	static const char *const titles[] = {
		[TO_TARGET] = "START\tSIZE\tKIND\tLAYOUT\tID\tTYPE\tNAME\tTARGET\t",
		[TO_COMM] = FILTER_TITLES,
		[TO_CGROUP] = "CGROUP\t",
		[TO_FUNCTIONS] = "FUNCTIONS\t",
	};
	enum extent titled = TO_TARGET;
	size_t i;

	columns->alignments = "<><<><<<" FILTER_ALIGNMENTS "<<";
	add_titles(columns, titles[titled]);
	for (i = 0; i < chosen.count; i++)
		while (titled < extent_of(table, chosen.regions[i]))
			add_titles(columns, titles[++titled]);
	end_row(columns);
	for (i = 0; i < chosen.count; i++) {
		struct region *region = chosen.regions[i];
		const struct program *program = attached_program_of(table, region);
		const enum extent extent = extent_of(table, region);

		add_address_cell(columns, region->start);
		add_format(&columns->cells, "%" PRIu64 "\t", region->end - region->start);
		add_cell(columns, region->kind);
		add_cell(columns, region->layout);
		add_number_cell(columns, region->id);
		add_cell(columns, program->type ?: region->filter.use);
		add_cell(columns, region->name);
		add_cell(columns, program->target);
		if (extent >= TO_COMM)
			add_filter_cells(columns, region);
		if (extent >= TO_CGROUP)
			add_names_cell(columns, &program->purposes[PURPOSE_CGROUPS]);
		if (extent >= TO_FUNCTIONS)
			add_names_cell(columns, &program->purposes[PURPOSE_FUNCTIONS]);
		end_row(columns);
	}
	put_next_row(columns);
}
