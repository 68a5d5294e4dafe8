/* SPDX-License-Identifier: GPL-2.0 */
/* Fill a table of regions from the running kernel, or from the path given with --from. */
#ifndef _JF_TOOL_INPUT_LOAD_H
#define _JF_TOOL_INPUT_LOAD_H

#include "tool/table/table.h"

void read_table(struct table *table);
void read_table_without_rows(struct table *table);
void reread_table(struct table *table);
void need_addresses(const struct table *table);

#endif /* _JF_TOOL_INPUT_LOAD_H */
