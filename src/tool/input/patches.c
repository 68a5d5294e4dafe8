// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tool/elf/patch.h"
#include "tool/input/patches.h"

static struct patch under_way, planned;

static long read_attribute(const char *patch, const char *attribute)
{
	char *path = format_text(PATCHES "%s/%s", patch, attribute);
	long value = read_number(path, 0);

	free(path);
	return value;
}

/* A function's directory is OBJECT/NAME,POSITION. */
static void read_functions_of(struct patch *patch)
{
	char *pattern = format_text(PATCHES "%s/*/*,*", patch->name);
	glob_t found;
	size_t i;

	if (!glob(pattern, 0, NULL, &found)) {
		for (i = 0; i < found.gl_pathc; i++) {
			const char *name = basename(found.gl_pathv[i]);

			*append(patch->functions, patch->nr_functions) =
				checked(strndup(name, strcspn(name, ",")));
		}
		globfree(&found);
	}
	free(pattern);
}

/* There is at most one.  Returns NULL for none. */
const struct patch *patch_under_way(void)
{
	glob_t found;
	size_t i;

	if (glob(PATCHES "*", 0, NULL, &found))
		return NULL;
	for (i = 0; i < found.gl_pathc && !under_way.name; i++) {
		const char *name = basename(found.gl_pathv[i]);

		if (!read_attribute(name, "transition"))
			continue;
		under_way.name = checked(strdup(name));
		under_way.state = read_attribute(name, "enabled") ? APPLYING : REVERTING;
		read_functions_of(&under_way);
	}
	globfree(&found);
	return under_way.name ? &under_way : NULL;
}

static void plan(const char *function)
{
	*append(planned.functions, planned.nr_functions) = checked(strdup(function));
}

static void need_function(const char *name)
{
	static char *symbols;
	char *in_vmlinux = format_text(" %s\n", name), *in_module = format_text(" %s\t", name);

	symbols = symbols ?: read_text("/proc/kallsyms");
	if (symbols && !strstr(symbols, in_vmlinux) && !strstr(symbols, in_module))
		fail(STATUS_NO, "the kernel has no function '%s'; a patch's file ends in .ko",
		     name);
	free(in_vmlinux);
	free(in_module);
}

/* Each of @args is a patch's file or a function.  Returns NULL if there is none. */
const struct patch *planned_patch(char **args)
{
	planned.name = "that patch";
	for (; *args; args++) {
		if (strchr(*args, '/') || strstr(*args, ".ko")) {
			each_function_of_patch(*args, plan);
		} else {
			need_function(*args);
			plan(*args);
		}
	}
	return planned.nr_functions ? &planned : NULL;
}

bool replaces(const struct patch *patch, struct span function)
{
	size_t i;

	for (i = 0; i < patch->nr_functions; i++)
		if (is_text(patch->functions[i], function))
			return true;
	return false;
}
