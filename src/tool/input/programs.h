/* SPDX-License-Identifier: GPL-2.0 */
/* Look up the BPF program behind a region: its type, attach target and source lines. */
#ifndef _JF_TOOL_INPUT_PROGRAMS_H
#define _JF_TOOL_INPUT_PROGRAMS_H

#include "tool/table/table.h"

const struct program *program_of(struct table *table, struct region *region);
const struct program *attached_program_of(struct table *table, struct region *region);
void read_kept_lines(struct table *table, bool again);
void forget_programs(void);

#endif /* _JF_TOOL_INPUT_PROGRAMS_H */
