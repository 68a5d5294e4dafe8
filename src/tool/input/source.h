/* SPDX-License-Identifier: GPL-2.0 */
/* Where the facts come from: debugfs, a copy of its directory, or an export. */
#ifndef _JF_SOURCE_H
#define _JF_SOURCE_H

#include "tool/base/tool.h"

enum text { TEXT_STATS, TEXT_LAYOUTS, TEXT_HISTORY, TEXT_PROGRAMS, NR_TEXTS };

/* Their names in debugfs, and after ".jitframe." in an export. */
extern const char *const text_names[NR_TEXTS];

struct source {
	char *texts[NR_TEXTS];	/* in the formats of docs/formats.md; only an export has programs */
	const char *path;
	bool live;		/* the running kernel, which can be asked about programs */
	uint64_t time;		/* when it was read; 0 if unknown */
};

void read_source(struct source *source);
void read_export(struct source *source);
void free_source(struct source *source);
bool source_has_changed(const struct source *source);

bool module_is_loaded(void);
char *read_debugfs(const char *name);
uint64_t stat_value(const char *stats, const char *name);
const char *why_addresses_are_hidden(void);
bool is_locked_down(const char *level);

#endif /* _JF_SOURCE_H */
