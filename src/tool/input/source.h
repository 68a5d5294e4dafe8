/* SPDX-License-Identifier: GPL-2.0 */
/* Read the module's files from debugfs, from a copy of that directory, or from an export. */
#ifndef _JF_TOOL_INPUT_SOURCE_H
#define _JF_TOOL_INPUT_SOURCE_H

#include "tool/table/texts.h"

void read_source(struct source *source, bool with_rows);
bool source_has_changed(const struct source *source);

bool module_is_loaded(void);
char *path_in_mount(const char *type, const char *name);
const char *module_directory(void);
char *read_debugfs(const char *name);
const char *why_addresses_are_hidden(void);
bool is_locked_down(const char *level);

#endif /* _JF_TOOL_INPUT_SOURCE_H */
