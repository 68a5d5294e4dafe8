// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tool/base/print.h"
#include "tool/cmd/region.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"

void json_region(const struct table *table, struct region *region)
{
	const struct program *program = program_of(table, region);

	json_address("start", region->start);
	json_address("end", region->end);
	json_string("name", region->name);
	json_string("kind", region->kind);
	json_string("layout", region->layout);
	json_string("owner", region->owner);
	json_time("born", region->born);
	json_id("id", region->id);
	json_string("type", program->type);
	json_string("target", program->target);
}

void put_region(const struct table *table, struct region *region)
{
	const struct program *program = program_of(table, region);

	printf("%016" PRIx64 " %7" PRIu64 " %-17s %-7s ", region->start,
	       region->end - region->start, region->kind, region->layout);
	if (region->id)
		printf("%6u ", region->id);
	else
		printf("%6s ", "-");
	put_name(stdout, program->type);
	printf("%*s ", 14 - (int)strnlen(program->type ?: "-", 14), "");
	put_name(stdout, region->name);
	putchar(' ');
	put_name(stdout, program->target);
	putchar('\n');
}

void begin_regions(const struct table *table)
{
	if (table->hidden)
		warn("some addresses are hidden: %s", why_addresses_are_hidden());
	if (options.json)
		json_open(NULL, '[');
	else
		printf("%-16s %7s %-17s %-7s %6s %-14s NAME TARGET\n", "START", "SIZE", "KIND",
		       "LAYOUT", "ID", "TYPE");
}
