// SPDX-License-Identifier: GPL-2.0
/* Open and close the memory streams in which ELF sections are built. */
#include "tool/elf/bytes.h"

void bytes_open(struct bytes *bytes)
{
	bytes->file = checked(open_memstream(&bytes->data, &bytes->size));
}

/* Finish writing, which makes bytes->data and bytes->size valid.  Exits if memory ran out. */
void bytes_close(struct bytes *bytes)
{
	if (ferror(bytes->file) | fclose(bytes->file))
		checked(NULL);
}
