// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <arch/abi.h>

#include "abi/sites.h"
#include "tool/cmd/findings.h"
#include "tool/cmd/suitable.h"
#include "tool/input/kernel.h"
#include "tool/input/source.h"

#define JF_LINUX(major, minor)	static const char oldest_linux[] = #major "." #minor
#include "abi/needs.h"

static void need_option(const char *config, const char *option, bool wanted)
{
	if (has_option(config, option) != wanted)
		report(LEVEL_PROBLEM, "kernel", "it must be built %s %s",
		       wanted ? "with" : "without", option);
}

static void check_config(const char *release)
{
	char *config = read_config(release);

	if (!config) {
		report(LEVEL_NOTE, "kernel",
		       "its configuration isn't in /proc, /boot or /lib/modules");
		return;
	}
#define JF_OPTION(name)		need_option(config, #name, true)
#define JF_NO_OPTION(name)	need_option(config, #name, false)
#include "abi/needs.h"
	free(config);
}

static void need_symbol(const char *symbols, const char *name, const char *other)
{
	if (!has_one_symbol(symbols, name) && !(other && has_one_symbol(symbols, other)))
		report(LEVEL_PROBLEM, "kernel", "it lacks the symbol %s, or has several", name);
}

static bool check_symbols(void)
{
	char *symbols = read_text("/proc/kallsyms");
	const struct jf_site_name *site;

	if (!symbols) {
		report(LEVEL_NOTE, "kernel", "its symbols are unchecked: /proc/kallsyms: %m");
		return false;
	}
#define JF_FUNCTION(name)		need_symbol(symbols, #name, NULL)
#define JF_VARIABLE(name, ...)		need_symbol(symbols, #name, NULL)
#include "abi/needs.h"
	for (site = jf_sites; site < jf_sites + JF_NR_SITES; site++)
		if (!site->optional)
			need_symbol(symbols, site->name, site->other);
	free(symbols);
	return true;
}

void check_kernel(void)
{
	struct utsname kernel;

	uname(&kernel);
	if (strverscmp(kernel.release, oldest_linux) < 0 ||
	    strcmp(kernel.machine, JF_CPU_MACHINE)) {
		report(LEVEL_PROBLEM, "kernel", "it is Linux %s on %s, not %s or later on %s",
		       kernel.release, kernel.machine, oldest_linux, JF_CPU_MACHINE);
		return;
	}
	check_config(kernel.release);
	/* Each missing option would bring a string of missing symbols. */
	if (!problems && check_symbols() && !problems)
		report(LEVEL_OK, "kernel", "Linux %s is suitable", kernel.release);
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		report(LEVEL_NOTE, "kernel", "it has no BTF, so classic filters that are older %s",
		       "than the module's load will stay unknown");
}

/* These can be changed without another kernel. */
void check_settings(void)
{
	char *enforced = read_text("/sys/module/module/parameters/sig_enforce");

	if (!read_number("/proc/sys/kernel/ftrace_enabled", 1))
		report(LEVEL_PROBLEM, "kernel",
		       "ftrace is off: run 'sysctl kernel.ftrace_enabled=1'");
	if (read_number("/proc/sys/kernel/modules_disabled", 0))
		report(LEVEL_PROBLEM, "kernel",
		       "kernel.modules_disabled is set until the next boot");
	if ((enforced && *enforced == 'Y') || is_locked_down("[integrity]") ||
	    is_locked_down("[confidentiality]"))
		report(LEVEL_NOTE, "kernel", "it loads only signed modules: see jitframe(8)");
	free(enforced);
}
