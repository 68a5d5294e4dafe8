/* SPDX-License-Identifier: GPL-2.0 */
/* Read the file that jitframe export wrote at source->path, or exit with an error. */
#ifndef _JF_TOOL_ELF_READ_H
#define _JF_TOOL_ELF_READ_H

#include "tool/table/texts.h"

void read_export(struct source *source);

#endif /* _JF_TOOL_ELF_READ_H */
