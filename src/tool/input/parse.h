/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_INPUT_PARSE_H
#define _JF_TOOL_INPUT_PARSE_H

#include "tool/table/table.h"

void parse_table(struct table *table);
void parse_kept_lines(struct table *table);

#endif /* _JF_TOOL_INPUT_PARSE_H */
