// SPDX-License-Identifier: GPL-2.0
#include "tool/elf/bytes.h"

void bytes_open(struct bytes *bytes)
{
	bytes->file = checked(open_memstream(&bytes->data, &bytes->size));
}

void bytes_close(struct bytes *bytes)
{
	if (ferror(bytes->file) | fclose(bytes->file))
		checked(NULL);
}
