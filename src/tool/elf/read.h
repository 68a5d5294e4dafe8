/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_ELF_READ_H
#define _JF_TOOL_ELF_READ_H

#include "tool/table/texts.h"

void read_export(struct source *source);

#endif /* _JF_TOOL_ELF_READ_H */
