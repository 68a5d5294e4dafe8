/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files as text, wherever they were read. */
#ifndef _JF_TOOL_TABLE_TEXTS_H
#define _JF_TOOL_TABLE_TEXTS_H

#include "tool/base/util.h"

enum text {
	TEXT_STATS, TEXT_LAYOUTS, TEXT_HISTORY,
	TEXT_PROGRAMS,	/* only in an export */
	TEXT_LINES,	/* the first release has neither of these */
	TEXT_TARGETS,	/* only in an export */
	NR_TEXTS
};

/* Their names in debugfs, and after ".jitframe." in an export. */
extern const char *const text_names[NR_TEXTS];

struct source {
	char *texts[NR_TEXTS];	/* in the formats of docs/formats.md */
	const char *path;
	bool live;		/* the running kernel, which can be asked about programs */
	bool without_rows;	/* the layouts are only the regions file */
	uint64_t time;		/* when it was read; 0 if unknown */
};

void free_source(struct source *source);
uint64_t stat_value(const char *stats, const char *name);

#endif /* _JF_TOOL_TABLE_TEXTS_H */
