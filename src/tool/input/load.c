// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tool/input/load.h"
#include "tool/input/parse.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"

static void load(struct table *table, bool with_rows)
{
	*table = (struct table){};
	forget_programs();
	read_source(&table->source, with_rows);
	parse_table(table);
}

void read_table(struct table *table)
{
	load(table, true);
}

/* The rows are most of what the kernel would have to print. */
void read_table_without_rows(struct table *table)
{
	load(table, false);
}

/* The same for a table that is out of date.  What the kernel has said of a program still holds. */
void reread_table(struct table *table)
{
	struct table old = *table;
	struct region *was, *is;

	read_table_without_rows(table);
	for (was = old.living; was < old.living + old.nr_living; was++) {
		is = was->program.known ? living_at(table, was->start) : NULL;
		if (is && is->start == was->start && is->id == was->id && is->born == was->born &&
		    !strcmp(is->name, was->name) && was->program.lineless != FREED) {
			is->program = was->program;
			was->program = (struct program){};
		}
	}
	free_table(&old);
}

void need_addresses(const struct table *table)
{
	if (table->hidden)
		fail(STATUS_FAILED, "addresses are hidden: %s", why_addresses_are_hidden());
}
