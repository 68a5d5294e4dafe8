// SPDX-License-Identifier: GPL-2.0
/* Look up vmlinux's functions in /proc/kallsyms, for jitframe verify. */
#include <stdlib.h>
#include <string.h>

#include "tool/input/symbols.h"

/* Sorted by address.  The last element is _etext, which only marks where the last function ends. */
static struct function *functions;
static size_t count;
static const char *others;	/* the text of /proc/kallsyms after _etext */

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
		/*
		 * Match _etext by name: if a data section starts there, kallsyms gives it a data
		 * type.
		 */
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

/* Return the function that contains @address, or NULL if @address is outside vmlinux's text. */
const struct function *function_at(uint64_t address)
{
	size_t below = count_leading(i, count, functions[i].start <= address);

	return below && below < count ? &functions[below - 1] : NULL;
}

/*
 * Return the function called @name, or NULL if there is none.  If its address has several names,
 * the result is the entry that function_at() returns, so it may have another name.
 */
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
