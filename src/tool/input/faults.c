// SPDX-License-Identifier: GPL-2.0
/* Parse the module's disputes file, which lists regions registered with wrong unwind rows. */
#include <stdlib.h>
#include <string.h>

#include "tool/base/print.h"
#include "tool/input/faults.h"
#include "tool/input/source.h"

#define MAX_FIELDS	32

/*
 * Advance *@text past the next line that has at least @least fields and isn't a comment, and split
 * that line into @fields.  Returns the number of fields, or 0 at the end of the text.
 */
static size_t next_line(char **text, char **fields, size_t least)
{
	char *line;

	while ((line = strsep(text, "\n"))) {
		size_t count = split(line, fields, MAX_FIELDS);

		if (count >= least && count <= MAX_FIELDS && *fields[0] != '#')
			return count;
	}
	return 0;
}

/* Return the disputes as an array that ends with an element whose name is NULL. */
struct dispute *read_disputes(void)
{
	static struct dispute *disputes;
	static char *text;
	char *rest, *fields[MAX_FIELDS];
	size_t count = 0, nr_fields;

	text = read_debugfs("disputes");
	for (rest = text; (nr_fields = next_line(&rest, fields, 6));)
		*append(disputes, count) = (struct dispute){
			.name = unescape(fields[nr_fields - 1]),
			.owner = unescape(fields[4]),
			.start = strtoull(fields[0], NULL, 16),
			.offset = strtoul(fields[1], NULL, 16),
			.given = fields[2],
			.derived = fields[3],
		};
	(void)append(disputes, count);
	return disputes;
}
