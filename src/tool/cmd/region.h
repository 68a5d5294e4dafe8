/* SPDX-License-Identifier: GPL-2.0 */
/* A region as list and show print it. */
#ifndef _JF_TOOL_CMD_REGION_H
#define _JF_TOOL_CMD_REGION_H

#include "tool/table/table.h"

void begin_regions(const struct table *table);
void put_region(const struct table *table, struct region *region);
void json_region(const struct table *table, struct region *region);

#endif /* _JF_TOOL_CMD_REGION_H */
