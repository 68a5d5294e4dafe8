/* SPDX-License-Identifier: GPL-2.0 */
/* A memory stream in which the contents of an ELF section are built. */
#ifndef _JF_TOOL_ELF_BYTES_H
#define _JF_TOOL_ELF_BYTES_H

#include "tool/base/util.h"

struct bytes {
	FILE *file;
	char *data;
	size_t size;
};

void bytes_open(struct bytes *bytes);
void bytes_close(struct bytes *bytes);

#endif /* _JF_TOOL_ELF_BYTES_H */
