// SPDX-License-Identifier: GPL-2.0
/* Part of the tool: judge the running kernel by the lists that the module uses. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <zlib.h>

#include "compat/site_names.h"
#include "tool/cmd/doctor.h"

#define OLDEST_LINUX	"6.1"

static unsigned int lacks;

/* The configuration, compressed or not, after a newline; or NULL. */
static char *read_config(const char *release)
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

static void need_option(const char *config, const char *option)
{
	bool wanted = *option != '!';
	char *line = format_text("\n%s=y", option + !wanted);

	if (!!strstr(config, line) != wanted) {
		report(LEVEL_PROBLEM, "kernel", "it must be built %s %s",
		       wanted ? "with" : "without", option + !wanted);
		lacks++;
	}
	free(line);
}

static void check_config(const char *release)
{
	char *config = read_config(release);

	if (!config) {
		report(LEVEL_NOTE, "kernel",
		       "its configuration isn't in /proc, /boot or /lib/modules");
		return;
	}
#define JF_OPTION(option) need_option(config, option)
#include "abi/needs.h"
	free(config);
}

/* A module's symbols have its name after them. */
static bool is_unique(const char *symbols, const char *name)
{
	char *line = format_text(" %s\n", name);
	const char *first = strstr(symbols, line);
	bool unique = first && !strstr(first + 1, line);

	free(line);
	return unique;
}

static void need_symbol(const char *symbols, const char *name, const char *other)
{
	if (is_unique(symbols, name) || (other && is_unique(symbols, other)))
		return;
	report(LEVEL_PROBLEM, "kernel", "it lacks the symbol %s, or has several", name);
	lacks++;
}

static bool check_symbols(void)
{
	char *symbols = read_text("/proc/kallsyms");
	unsigned int site;

	if (!symbols) {
		report(LEVEL_NOTE, "kernel", "its symbols are unchecked: /proc/kallsyms: %m");
		return false;
	}
	need_symbol(symbols, "kallsyms_on_each_match_symbol", NULL);
	need_symbol(symbols, "unwind_next_frame", NULL);
#define JF_FUNCTION(name) need_symbol(symbols, #name, NULL)
#include "compat/functions.h"
#define JF_VARIABLE(name) need_symbol(symbols, #name, NULL)
#include "compat/variables.h"
	for (site = 0; site < JF_NR_SITES; site++)
		if (!jf_site_names[site].optional)
			need_symbol(symbols, jf_site_names[site].name, jf_site_names[site].other);
	free(symbols);
	return true;
}

void check_kernel(void)
{
	struct utsname kernel;

	uname(&kernel);
	if (strverscmp(kernel.release, OLDEST_LINUX) < 0 || strcmp(kernel.machine, "x86_64")) {
		report(LEVEL_PROBLEM, "kernel", "it is Linux %s on %s, not %s or later on x86_64",
		       kernel.release, kernel.machine, OLDEST_LINUX);
		return;
	}
	check_config(kernel.release);
	/* Each missing option would bring a string of missing symbols. */
	if (!lacks && check_symbols() && !lacks)
		report(LEVEL_OK, "kernel", "Linux %s is suitable", kernel.release);
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		report(LEVEL_NOTE, "kernel", "it has no BTF, so classic filters that are older %s",
		       "than the module's load will stay unknown");
}
