// SPDX-License-Identifier: GPL-2.0
/*
 * Find out which functions a live patch replaces: from sysfs for the patch in transition, and from
 * doctor's arguments for a patch that the user plans to load.
 */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tool/elf/patch.h"
#include "tool/input/kallsyms.h"
#include "tool/input/patches.h"

static struct patch under_way, planned;

static const struct kernel_symbol *symbols;
static size_t nr_symbols;

static long read_attribute(const char *patch, const char *attribute)
{
	char *path = format_text(PATCHES "%s/%s", patch, attribute);
	long value = read_number(path, 0);

	free(path);
	return value;
}

/* List @patch's functions from sysfs, where each has a directory PATCH/OBJECT/NAME,SYMPOS. */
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

/* Return the patch that is in transition, or NULL if none is.  The kernel allows only one. */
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
	size_t i;

	symbols = kernel_functions(&nr_symbols);
	for (i = 0; i < nr_symbols; i++)
		if (!strcmp(symbols[i].name, name))
			return;
	if (nr_symbols)
		fail(STATUS_NO, "the kernel has no function '%s'; %s", name,
		     "if you meant a live patch's file, give a path that ends in .ko");
}

static void plan_aliases_of(const struct kernel_symbol *symbol)
{
	size_t i;

	planned.aliases_unknown |= !symbol->address;
	for (i = 0; symbol->address && i < nr_symbols; i++)
		if (symbols[i].address == symbol->address && &symbols[i] != symbol)
			plan(symbols[i].name);
}

/*
 * Add to the planned patch every other symbol that has the address of one of its functions.
 * livepatch compares addresses, but a stack trace shows only one of an address's names.  A task in
 * the wrapper of the pause system call, for example, may appear to be in __do_sys_pause.
 */
static void plan_aliases(void)
{
	const size_t named = planned.nr_functions;
	size_t function, i;

	symbols = kernel_functions(&nr_symbols);
	planned.aliases_unknown = !nr_symbols;
	for (function = 0; function < named; function++)
		for (i = 0; i < nr_symbols; i++)
			if (!strcmp(symbols[i].name, planned.functions[function]))
				plan_aliases_of(&symbols[i]);
}

/*
 * Describe the patch that the user asks about.  Each of @args is the file of a live patch module or
 * the name of a function to replace.  Returns NULL if @args is empty.
 */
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
	if (!planned.nr_functions)
		return NULL;
	plan_aliases();
	return &planned;
}

bool replaces(const struct patch *patch, struct span function)
{
	size_t i;

	for (i = 0; i < patch->nr_functions; i++)
		if (is_text(patch->functions[i], function))
			return true;
	return false;
}
