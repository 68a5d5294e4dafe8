/* SPDX-License-Identifier: GPL-2.0 */
/* The export format, which docs/formats.md describes. */
#ifndef _JF_EXPORT_H
#define _JF_EXPORT_H

#include <libelf.h>

#include "tool/table/table.h"

#define EXPORT_VERSION	1
#define NOTE_SECTION	".note.jitframe"
#define NOTE_OWNER	"jitframe"
#define NOTE_TYPE	0x4a46
#define TEXT_PREFIX	".jitframe."

/* Every version's note begins as this does, up to the version. */
struct export_note {
	Elf64_Nhdr header;
	char owner[12];
	uint32_t version;
	uint32_t checksum;
	uint32_t time_low, time_high;
};

/* A section's contents, as they are put together. */
struct bytes {
	FILE *file;
	char *data;
	size_t size;
};

struct dwarf {
	struct bytes frame, abbrev, info, line;
};

void bytes_open(struct bytes *bytes);
void bytes_close(struct bytes *bytes);
void make_dwarf(const struct table *table, struct dwarf *dwarf);
uint32_t add_to_checksum(uint32_t checksum, const void *data, size_t size);

#endif /* _JF_EXPORT_H */
