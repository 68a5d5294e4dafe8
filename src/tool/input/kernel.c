// SPDX-License-Identifier: GPL-2.0
/* Read the running kernel's configuration, and look up options and symbols, for doctor. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "tool/input/kernel.h"

/*
 * Return the configuration of the kernel @release, decompressed if necessary, or NULL if it isn't
 * found.  The text starts with an extra newline, so that has_option() can match at the start of any
 * line.  The caller frees it.
 */
char *read_config(const char *release)
{
	static const char *const places[][2] = {
		{ "/proc/config.gz" }, { "/boot/config-", "" },
		{ "/lib/modules/", "/build/.config" },
	};
	char chunk[4096], *text, *path;
	gzFile file = NULL;
	size_t i, size;
	FILE *copy;
	int got;

	for (i = 0; i < ARRAY_SIZE(places) && !file; i++) {
		path = format_text("%s%s%s", places[i][0], i ? release : "", places[i][1] ?: "");
		file = gzopen(path, "r");
		free(path);
	}
	if (!file)
		return NULL;
	copy = checked(open_memstream(&text, &size));
	fputc('\n', copy);
	while ((got = gzread(file, chunk, sizeof(chunk))) > 0)
		fwrite(chunk, 1, got, copy);
	gzclose(file);
	fclose(copy);
	return checked(text);
}

bool has_option(const char *config, const char *option)
{
	char *line = format_text("\n%s=y", option);
	bool found = strstr(config, line);

	free(line);
	return found;
}

/*
 * Does vmlinux have exactly one symbol @name?  @kallsyms is the text of /proc/kallsyms.  A module's
 * symbols never match, because their lines end in "[module]".
 */
bool has_one_symbol(const char *kallsyms, const char *name)
{
	char *line = format_text(" %s\n", name);
	const char *first = strstr(kallsyms, line);
	bool unique = first && !strstr(first + 1, line);

	free(line);
	return unique;
}
