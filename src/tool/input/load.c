// SPDX-License-Identifier: GPL-2.0
/* Fill a table of regions from the running kernel, or from the path given with --from. */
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

/*
 * Like read_table(), but don't ask a running kernel for the unwind rows.  This is much faster,
 * because the rows are most of the text that the module would have to print.
 */
void read_table_without_rows(struct table *table)
{
	load(table, false);
}

/*
 * Replace the out-of-date @table with a new one, without unwind rows.  A region that is in both
 * keeps the program details that were already fetched, so the kernel isn't asked for them again.
 */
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

/* Exit with an error, which says what to change, if the kernel hid the addresses in @table. */
void need_addresses(const struct table *table)
{
	if (table->hidden)
		fail(STATUS_FAILED, "addresses are hidden: %s", why_addresses_are_hidden());
}
