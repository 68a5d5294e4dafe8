/* SPDX-License-Identifier: GPL-2.0 */
/* Write a table of regions as an ELF file, for debuggers and for jitframe --from. */
#ifndef _JF_TOOL_ELF_WRITE_H
#define _JF_TOOL_ELF_WRITE_H

#include "tool/table/table.h"

void write_export(const struct table *regions, int fd, const char *path);

#endif /* _JF_TOOL_ELF_WRITE_H */
