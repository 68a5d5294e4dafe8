// SPDX-License-Identifier: GPL-2.0
/*
 * Identify the live patch, kprobe or other ftrace user that redirects a kernel function, and the
 * probe that hooks a function's return.
 */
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

/*
 * Describe the trace event that probes the return of @function, or return NULL if there is none.  A
 * line of dynamic_events starts with "r:GROUP/EVENT FUNCTION" for a kretprobe, and with
 * "f:GROUP/EVENT FUNCTION%return" for an fprobe.  A number may come before the colon.
 */
static char *return_event_of(const char *function)
{
	char *text = read_text("/sys/kernel/tracing/dynamic_events");
	char *rest = text, *line, *user = NULL;

	while (!user && (line = strsep(&rest, "\n"))) {
		const char *type = strsep(&line, ":"), *event = strsep(&line, " ");
		char *suffix = strsep(&line, " ");
		const char *place = strsep(&suffix, "%+");

		/* A kretprobe's place may be MODULE:FUNCTION. */
		if (place && strchr(place, ':'))
			place = strchr(place, ':') + 1;
		if (place && !strcmp(place, function) && (*type == 'r' || (*type == 'f' && suffix)))
			user = format_text("the %s event %s on %s",
					   *type == 'r' ? "kretprobe" : "fprobe", event, function);
	}
	free(text);
	return user;
}

/* Does the kernel's list of kprobes have a kretprobe on @function? */
static bool has_kretprobe(const char *function)
{
	char *text = read_text("/sys/kernel/debug/kprobes/list");
	char *wanted = format_text("  r  %s+", function);
	const bool found = text && strstr(text, wanted);

	free(wanted);
	free(text);
	return found;
}

/*
 * Describe the probe that has hooked the return of the function in which the frame @symbol lies.
 * Returns NULL if @symbol is NULL.  A probe that has been removed since, the graph tracer and BPF's
 * kprobe.multi links are in no list that says which returns they hook.
 */
char *return_probe_at(const char *symbol)
{
	char *function, *user;

	if (!symbol)
		return NULL;
	function = format_text("%.*s", (int)strcspn(symbol, "+"), symbol);
	user = return_event_of(function);
	if (!user && has_kretprobe(function))
		user = format_text("a kretprobe on %s", function);
	else if (!user)
		user = format_text("a kprobe.multi link, function_graph or a removed probe");
	free(function);
	return user;
}
