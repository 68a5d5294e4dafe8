/* SPDX-License-Identifier: GPL-2.0 */
/* Choose regions by selectors like bpftool's: id, name, tag, kind and pid. */
#ifndef _JF_TOOL_CMD_SELECT_H
#define _JF_TOOL_CMD_SELECT_H

#include "tool/table/table.h"

struct selection {
	struct region **regions;
	size_t count;
};

void check_selectors(char **words);
struct selection select_regions(struct region *regions, size_t count, char **words);
bool matches_name(const struct region *region, const char *name);

#endif /* _JF_TOOL_CMD_SELECT_H */
