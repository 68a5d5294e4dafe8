/* SPDX-License-Identifier: GPL-2.0 */
/* The unparsed text of the module's files, from debugfs, a copy of that directory or an export. */
#ifndef _JF_TOOL_TABLE_TEXTS_H
#define _JF_TOOL_TABLE_TEXTS_H

#include "tool/base/util.h"

enum text {
	TEXT_STATS, TEXT_LAYOUTS, TEXT_HISTORY,
	TEXT_PROGRAMS,	/* only in an export */
	TEXT_LINES,	/* the first release's exports lack this and TEXT_TARGETS */
	TEXT_TARGETS,	/* only in an export */
	TEXT_PURPOSES,	/* only in an export, since version 0.3.0 of the command */
	NR_TEXTS
};

/* Each text's file name in debugfs.  Its section in an export is ".jitframe." plus this name. */
extern const char *const text_names[NR_TEXTS];

struct source {
	char *texts[NR_TEXTS];	/* in the formats of docs/formats.md */
	const char *path;
	bool live;		/* from the running kernel, so bpf() can add details */
	bool without_rows;	/* TEXT_LAYOUTS holds the regions file, which has no rows */
	uint64_t time;		/* when it was read; 0 if unknown */
};

void free_source(struct source *source);
uint64_t stat_value(const char *stats, const char *name);

#endif /* _JF_TOOL_TABLE_TEXTS_H */
