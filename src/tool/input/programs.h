/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_INPUT_PROGRAMS_H
#define _JF_TOOL_INPUT_PROGRAMS_H

#include "tool/table/table.h"

const struct program *program_of(const struct table *table, struct region *region);
void forget_programs(void);

#endif /* _JF_TOOL_INPUT_PROGRAMS_H */
