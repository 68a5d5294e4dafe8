/* SPDX-License-Identifier: GPL-2.0 */
/* The DWARF sections of an export: .debug_frame, .debug_abbrev, .debug_info and .debug_line. */
#ifndef _JF_TOOL_ELF_DWARF_H
#define _JF_TOOL_ELF_DWARF_H

#include "tool/elf/bytes.h"
#include "tool/table/table.h"

struct dwarf {
	struct bytes frame, abbrev, info, line;
};

void make_dwarf(const struct table *table, struct dwarf *dwarf);

#endif /* _JF_TOOL_ELF_DWARF_H */
