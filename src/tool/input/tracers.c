// SPDX-License-Identifier: GPL-2.0
/* Identify the live patch, kprobe or other ftrace user that redirects a kernel function. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tool/input/patches.h"
#include "tool/input/tracers.h"

static char *live_patch_of(const char *function)
{
	char *pattern = format_text(PATCHES "*/vmlinux/%s,*", function), *user = NULL;
	glob_t found;

	if (!glob(pattern, 0, NULL, &found)) {
		const char *name = found.gl_pathv[0] + strlen(PATCHES);

		user = format_text("the live patch %.*s", (int)strcspn(name, "/"), name);
	}
	globfree(&found);
	free(pattern);
	return user;
}

/*
 * Describe the ftrace user that redirects @function, or return NULL if there is none.  A line of
 * enabled_functions has the function, a count and flags, then a tab and the handlers.  The flag I
 * stands for FTRACE_OPS_FL_IPMODIFY.
 */
static char *tracer_of(const char *function)
{
	char *text = read_text("/sys/kernel/tracing/enabled_functions");
	char *rest = text, *line, *user = NULL;
	size_t length = strlen(function);

	while (!user && (line = strsep(&rest, "\n"))) {
		char *flags = strsep(&line, "\t");

		if (strncmp(flags, function, length) || flags[length] != ' ' ||
		    !strstr(flags + length, " I"))
			continue;
		if (line && strstr(line, "kprobe_ftrace_handler"))
			user = format_text("a kprobe with a post-handler");
		else
			user = format_text("a user of ftrace (%s)", line ?: "unnamed");
	}
	free(text);
	return user;
}

/* A description of whoever redirects the calls of @function, or NULL if none is found. */
char *who_redirects(const char *function)
{
	return live_patch_of(function) ?: tracer_of(function);
}
