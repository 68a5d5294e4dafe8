// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tool/base/util.h"
#include "tool/input/module_symbols.h"

/* At least this much lies unmapped between a module and anything else. */
#define GUARD_PAGE	4096
#define MAX_NAME	512

static struct symbol {
	uint64_t start, room;	/* up to the next symbol */
	const char *name;
	bool is_code;
} *symbols;
static size_t count;

static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int by_name(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return strcmp(a->name, b->name);
}

/* Only those of modules lie near generated code. */
static void read_symbols(char *text)
{
	uint64_t next = 0;
	char *line;
	size_t i;

	while ((line = strsep(&text, "\n"))) {
		char *fields[4];

		if (split(line, fields, ARRAY_SIZE(fields)) == ARRAY_SIZE(fields))
			*append(symbols, count) = (struct symbol){
				.start = strtoull(fields[0], NULL, 16),
				.name = fields[2],
				.is_code = strchr("tTwW", *fields[1]),
			};
	}
	if (!count)
		return;
	qsort(symbols, count, sizeof(*symbols), by_start);
	for (i = count; i--;) {
		if (i + 1 < count && symbols[i + 1].start > symbols[i].start)
			next = symbols[i + 1].start;
		symbols[i].room = next - symbols[i].start;
	}
	qsort(symbols, count, sizeof(*symbols), by_name);
}

/*
 * Give each address that "@name+@offset" can stand for in turn, then 0.  *@cursor starts as 0.
 * perf takes the nearest symbol of any sort.  bcc takes the nearest function, and so passes data.
 */
uint64_t next_past_bystander(const char *name, size_t size, uint64_t offset, size_t *cursor)
{
	static char *text;
	char wanted[MAX_NAME] = "";

	if (offset < GUARD_PAGE || size >= sizeof(wanted))
		return 0;
	if (!text) {
		text = read_text("/proc/kallsyms") ?: zalloc(1, 1);
		read_symbols(text);
	}
	memcpy(wanted, name, size);
	*cursor = *cursor ?: count_leading(i, count, strcmp(symbols[i].name, wanted) < 0);
	while (*cursor < count && !strcmp(symbols[*cursor].name, wanted)) {
		const struct symbol *symbol = &symbols[(*cursor)++];

		if (symbol->is_code == (offset >= symbol->room))
			return symbol->start + offset;
	}
	return 0;
}
