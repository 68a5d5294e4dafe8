// SPDX-License-Identifier: GPL-2.0
/*
 * Turn "symbol+offset" back into an address, where the symbol is a module's and the offset leads
 * past the end of that module.  A symbolizer prints such a frame for generated code that has no
 * symbol of its own, because it takes the nearest symbol below the address.
 */
#include <stdlib.h>
#include <string.h>

#include "tool/base/util.h"
#include "tool/input/module_symbols.h"

/* An unmapped guard page follows each module, so a smaller offset can't reach generated code. */
#define GUARD_PAGE	4096
#define MAX_NAME	512

static struct symbol {
	uint64_t start, room;	/* room is the distance to the next symbol */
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

/*
 * Parse @text, the contents of /proc/kallsyms, into symbols[], sorted by name.  Keep only the lines
 * with a fourth field, "[module]", because vmlinux's symbols don't lie near generated code.
 */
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
 * Iterate over the addresses that "@name+@offset" can stand for, since several modules may have a
 * symbol of that name.  @size is the length of @name.  Set *@cursor to 0 before the first call.
 * Returns the next address, or 0 when there are no more.
 *
 * perf takes the nearest symbol of any type, so a data symbol fits if the offset stops short of the
 * next symbol.  bcc takes the nearest function and skips data symbols, so a function fits if the
 * offset reaches the next symbol or goes beyond it.
 */
uint64_t next_address_past_symbol(const char *name, size_t size, uint64_t offset, size_t *cursor)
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
