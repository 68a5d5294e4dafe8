// SPDX-License-Identifier: GPL-2.0
/*
 * The checks that jitframe doctor makes when the module isn't loaded: could it load on this kernel?
 * The requirements come from abi/needs.h, which is included several times with different macros
 * defined, once for each type of requirement.
 */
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

static void need_option(const char *config, const char *option)
{
	if (!has_option(config, option))
		report(LEVEL_PROBLEM, "kernel", "it must be built with %s", option);
}

static void refuse_option(const char *config, const char *option, const char *why)
{
	if (has_option(config, option))
		report(LEVEL_PROBLEM, "kernel", "it must be built without %s: %s", option, why);
}

static void check_config(const char *release)
{
	char *config = read_config(release);

	if (!config) {
		report(LEVEL_NOTE, "kernel",
		       "can't check its configuration: none is in /proc, /boot or /lib/modules");
		return;
	}
#define JF_OPTION(name)		need_option(config, #name)
#define JF_EITHER_OPTION(a, b)	need_option(config, has_option(config, #b) ? #b : #a)
#define JF_NO_OPTION(name, why)	refuse_option(config, #name, why)
#include "abi/needs.h"
	free(config);
}

/*
 * Check that @symbols, the text of /proc/kallsyms, has exactly one symbol for at least one of the
 * alternative @names.  If not, report what is lost with each of @features, which need the symbol.
 * If @features is 0, the module can't load without it.
 */
static void need_symbol(const char *symbols, const char *const *names, enum jf_feature features)
{
	const char *const *name;

	if (!jf_cpu_needs(features))
		return;
	features &= ~JF_CPU_LACKS;
	for (name = names; *name; name++)
		if (has_one_symbol(symbols, *name))
			return;
	do {
		report(level_of_loss(features & -features), "kernel",
		       "it lacks the symbol %s, or has several, so %s", *names,
		       features ? jf_feature_name(features)->without : "the module won't load");
	} while (features &= features - 1);
}

static bool check_symbols(void)
{
	char *symbols = read_text("/proc/kallsyms");
	const struct jf_site_name *site;

	if (!symbols) {
		report(LEVEL_NOTE, "kernel", "can't check its symbols: /proc/kallsyms: %m");
		return false;
	}
#define NEED(name, features) need_symbol(symbols, (const char *[]){ name, NULL }, features)
#define JF_FUNCTION(name, features)		NEED(#name, features)
#define JF_VARIABLE(name, type, features)	NEED(#name, features)
#include "abi/needs.h"
	for (site = jf_sites; site < jf_sites + JF_NR_SITES; site++)
		if (!site->optional)
			need_symbol(symbols, site->names, site->features);
	free(symbols);
	return true;
}

void check_kernel(void)
{
	struct utsname kernel;

	uname(&kernel);
	if (strcmp(kernel.machine, JF_CPU_MACHINE)) {
		report(LEVEL_PROBLEM, "kernel", "it is for %s, and this command for %s",
		       kernel.machine, JF_CPU_MACHINE);
		return;
	}
	check_config(kernel.release);
	/* Skip the symbols if an option is missing: it would cause many redundant findings. */
	if (!problems && check_symbols() && !problems)
		report(LEVEL_OK, "kernel", "Linux %s is suitable", kernel.release);
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		report(LEVEL_NOTE, "kernel", "it has no BTF, so jitframe can't unwind through %s",
		       "classic BPF filters that were installed before the module is loaded");
}

/* Check the run-time settings that can keep the module from loading on a suitable kernel. */
void check_settings(void)
{
	char *enforced = read_text("/sys/module/module/parameters/sig_enforce");

	if (!read_number("/proc/sys/kernel/ftrace_enabled", 1))
		report(LEVEL_PROBLEM, "kernel",
		       "ftrace is off: run 'sysctl kernel.ftrace_enabled=1'");
	if (read_number("/proc/sys/kernel/modules_disabled", 0))
		report(LEVEL_PROBLEM, "kernel",
		       "kernel.modules_disabled is set: no module can load until the next boot");
	if ((enforced && *enforced == 'Y') || is_locked_down("[integrity]") ||
	    is_locked_down("[confidentiality]"))
		report(LEVEL_NOTE, "kernel", "it loads only signed modules: see jitframe(8)");
	free(enforced);
}
