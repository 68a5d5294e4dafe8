// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tool/input/symbols.h"

/* In the order of addresses.  The last only marks the end. */
static struct function *functions;
static size_t count;
static const char *others;

void read_functions(void)
{
	static char *text;
	char *rest, *line;

	text = read_text("/proc/kallsyms");
	if (!text)
		fail(STATUS_FAILED, "can't read /proc/kallsyms: %m");
	for (rest = text; (line = strsep(&rest, "\n")) && *line;) {
		uint64_t start = strtoull(line, &line, 16);
		const char *name = line + strlen(" t ");
		/* It counts as data where other data starts there. */
		bool ends_text = !strcmp(name, "_etext");

		if (ends_text || strchr("tTwW", line[1]))
			*append(functions, count) = (struct function){ start, name };
		if (ends_text)
			break;
	}
	others = rest ?: "";
	if (!count || !functions->start)
		fail(STATUS_FAILED, "/proc/kallsyms hides the kernel's addresses");
}

/* Or NULL. */
const struct function *function_at(uint64_t address)
{
	size_t below = count_leading(i, count, functions[i].start <= address);

	return below && below < count ? &functions[below - 1] : NULL;
}

/* Or NULL.  Of several names for one address, this gives the same one as function_at(). */
const struct function *function_named(const char *name)
{
	size_t i;

	for (i = 0; i < count; i++)
		if (!strcmp(functions[i].name, name))
			return function_at(functions[i].start);
	return NULL;
}

bool has_bpf_symbol(const char *name)
{
	char *line = format_text(" %s\t[bpf]\n", name);
	bool found = strstr(others, line);

	free(line);
	return found;
}
