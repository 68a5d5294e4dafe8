// SPDX-License-Identifier: GPL-2.0
/* jitframe list: print a line for each region (range of generated code) that exists now. */
#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/cmd/region.h"
#include "tool/input/load.h"

static struct table table;
static struct selection chosen;
static struct columns columns;

enum status do_list(char **args)
{
	size_t i;

	check_selectors(args);
	read_table_without_rows(&table);
	chosen = select_regions(table.living, table.nr_living, args);
	warn_if_hidden(&table);
	if (!options.json) {
		tabulate(&columns, &table, chosen);
		while (put_next_row(&columns))
			continue;
		return STATUS_OK;
	}
	json_open(NULL, '[');
	for (i = 0; i < chosen.count; i++) {
		json_open(NULL, '{');
		json_region(&table, chosen.regions[i]);
		json_close('}');
	}
	json_close(']');
	return STATUS_OK;
}
