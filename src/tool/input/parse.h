/* SPDX-License-Identifier: GPL-2.0 */
/* Parse the texts in table->source into the rest of the table, or exit if they are damaged. */
#ifndef _JF_TOOL_INPUT_PARSE_H
#define _JF_TOOL_INPUT_PARSE_H

#include "tool/table/table.h"

void parse_table(struct table *table);
void parse_kept_lines(struct table *table);

#endif /* _JF_TOOL_INPUT_PARSE_H */
