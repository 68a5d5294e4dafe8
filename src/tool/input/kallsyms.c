// SPDX-License-Identifier: GPL-2.0
/* Read the functions in /proc/kallsyms, including those of modules.  The file is read only once. */
#include <stdlib.h>
#include <string.h>

#include "tool/input/kallsyms.h"

/* Among the names of one address, the kernel prints the first in the file.  Sort that name last. */
static int by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->name < b->name) - (a->name > b->name);
}

/* Return all functions, sorted by address.  There are none if the file can't be read. */
const struct kernel_symbol *kernel_functions(size_t *count)
{
	static struct kernel_symbol *symbols;
	static size_t nr_symbols;
	static char *text;
	char *rest, *line, *fields[4];

	if (!text) {
		text = read_text("/proc/kallsyms") ?: zalloc(1, 1);
		for (rest = text; (line = strsep(&rest, "\n"));)
			if (split(line, fields, ARRAY_SIZE(fields)) >= 3 &&
			    strchr("tTwW", *fields[1]))
				*append(symbols, nr_symbols) = (struct kernel_symbol){
					strtoull(fields[0], NULL, 16), fields[2]
				};
		if (nr_symbols)
			qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
	}
	*count = nr_symbols;
	return symbols;
}

/* Return the name of the last function that starts at or before @address, or NULL. */
const char *kernel_function_at(uint64_t address)
{
	size_t count;
	const struct kernel_symbol *symbols = kernel_functions(&count);
	const size_t below = count_leading(i, count, symbols[i].address <= address);

	return below && symbols[below - 1].address ? symbols[below - 1].name : NULL;
}
