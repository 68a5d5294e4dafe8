/* SPDX-License-Identifier: GPL-2.0 */
/* Regions as list, show and history print them. */
#ifndef _JF_TOOL_CMD_REGION_H
#define _JF_TOOL_CMD_REGION_H

#include "tool/base/columns.h"
#include "tool/cmd/select.h"

#define FILTER_TITLES		"LENGTH\tPID\tCOMM\t"
#define FILTER_ALIGNMENTS	">><"

void warn_if_hidden(const struct table *table);
void add_filter_cells(struct columns *columns, const struct region *region);
void tabulate(struct columns *columns, struct table *table, struct selection chosen);
void json_region(struct table *table, struct region *region);

#endif /* _JF_TOOL_CMD_REGION_H */
