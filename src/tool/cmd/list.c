// SPDX-License-Identifier: GPL-2.0
/* jitframe list. */
#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/cmd/region.h"
#include "tool/input/load.h"

static struct table table;

enum status do_list(char **args)
{
	size_t i;

	read_table(&table);
	begin_regions(&table);
	for (i = 0; i < table.nr_living; i++) {
		if (options.json) {
			json_open(NULL, '{');
			json_region(&table, &table.living[i]);
			json_close('}');
		} else {
			put_region(&table, &table.living[i]);
		}
	}
	if (options.json)
		json_close(']');
	return STATUS_OK;
}
