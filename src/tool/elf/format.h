/* SPDX-License-Identifier: GPL-2.0 */
/* The export format, which docs/formats.md describes. */
#ifndef _JF_TOOL_ELF_FORMAT_H
#define _JF_TOOL_ELF_FORMAT_H

#include <libelf.h>
#include <stdint.h>
#include <zlib.h>

/*
 * The newest format version that this tool reads.  An export is written with the oldest version
 * that can describe its CPU, so that older tools can read it where possible.
 */
#define EXPORT_VERSION	2
#define NOTE_SECTION	".note.jitframe"
#define NOTE_OWNER	"jitframe"
#define NOTE_TYPE	0x4a46
#define TEXT_PREFIX	".jitframe."

/*
 * The contents of NOTE_SECTION.  The fields up to and including @version must be the same in every
 * format version, so that an old tool can recognise a newer file.
 */
struct export_note {
	Elf64_Nhdr header;
	char owner[12];
	uint32_t version;
	uint32_t checksum;
	uint32_t time_low, time_high;
};

static inline uint32_t add_to_checksum(uint32_t checksum, const void *data, size_t size)
{
	return size ? crc32_z(checksum, data, size) : checksum;
}

#endif /* _JF_TOOL_ELF_FORMAT_H */
