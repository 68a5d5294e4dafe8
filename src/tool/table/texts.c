// SPDX-License-Identifier: GPL-2.0
/* Helpers for the unparsed text of the module's files. */
#include <stdlib.h>
#include <string.h>

#include "tool/table/texts.h"

const char *const text_names[NR_TEXTS] = {
	"stats", "layouts", "history", "programs", "lines", "targets", "purposes",
};

void free_source(struct source *source)
{
	enum text which;

	for (which = 0; which < NR_TEXTS; which++)
		free(source->texts[which]);
}

/* Return the counter @name from @stats, the text of the stats file; 0 if either is missing. */
uint64_t stat_value(const char *stats, const char *name)
{
	size_t length = strlen(name);
	const char *line;

	for (line = stats; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (!strncmp(line, name, length) && line[length] == ' ')
			return strtoull(line + length, NULL, 10);
	}
	return 0;
}
