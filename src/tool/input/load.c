// SPDX-License-Identifier: GPL-2.0
#include "tool/input/load.h"
#include "tool/input/parse.h"
#include "tool/input/programs.h"
#include "tool/input/source.h"

void read_table(struct table *table)
{
	*table = (struct table){};
	forget_programs();
	read_source(&table->source);
	parse_table(table);
	if (!table->hidden)
		index_dead(table);
}

void need_addresses(const struct table *table)
{
	if (table->hidden)
		fail(STATUS_FAILED, "addresses are hidden: %s", why_addresses_are_hidden());
}
