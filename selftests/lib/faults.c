// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <sys/syscall.h>

#include "faults.h"
#include "symbols.h"

#define PARAMETERS	"/sys/module/jf_faults/parameters/"

static void set_fault_counts(unsigned int skip, unsigned int fail)
{
	write_file(PARAMETERS "skip", "%u", skip);
	write_file(PARAMETERS "fail", "%u", fail);
}

/* Of the allocations that jitframe itself makes, let @skip succeed and the next @fail fail. */
void fail_jitframe_allocations(unsigned int skip, unsigned int fail)
{
	static uint64_t start = UINT64_MAX, end;
	char *rest = end ? NULL : read_added_symbols(), *line;

	/* Some function that allocates nothing is the last. */
	while ((line = strsep(&rest, "\n"))) {
		uint64_t addr = strtoull(line, NULL, 16);

		if (!contains(line, "\t[jitframe]") || !strchr("tT", line[17]))
			continue;
		start = addr < start ? addr : start;
		end = addr > end ? addr : end;
	}
	load("jf_faults", "");
	write_file(PARAMETERS "callers", "%#lx,%#lx", start, end);
	set_fault_counts(skip, fail);
}

/* The same for all those of this task's rmmod, in the kernel's own code too. */
void fail_rmmod_allocations(unsigned int skip, unsigned int fail)
{
	load("jf_faults", "");
	write_file(PARAMETERS "pid", "%d", gettid());
	set_fault_counts(skip, fail);
}

/* Returns whether all the faults were used. */
bool stop_failing_allocations(void)
{
	return !swap_number(PARAMETERS "fail", 0);
}

/* Unload jitframe as far as the removal of its sites.  It needs jf_faults with pauses=1. */
pid_t start_paused_rmmod(void)
{
	pid_t pid = must_fork();

	if (!pid) {
		write_file(PARAMETERS "pid", "%d", gettid());
		_exit(syscall(SYS_delete_module, "jitframe", 0) != 0);
	}
	for (;;) {
		must(eventually(PATIENCE, contains(read_file(PARAMETERS "paused"), "Y")));
		if (!contains(read_file(TRACEFS "enabled_functions"), "perf_event_ksymbol"))
			return pid;
		write_file(PARAMETERS "paused", "0");
	}
}

void finish_rmmod(pid_t pid)
{
	write_file(PARAMETERS "pid", "0");
	reap(pid);
}

/* Stop the loaded jitframe from hearing of calls to some sites, which spaces separate. */
void detach_from_sites(const char *format, ...)
{
	static const char name[] = " watch_ops\t[jitframe]\n";
	char *symbols = read_added_symbols(), *found = strstr(symbols, name);
	char sites[256];
	va_list args;

	must(found);
	va_start(args, format);
	vsnprintf(sites, sizeof(sites), format, args);
	va_end(args);
	load("jf_target", "");
	target("unfilter %.16s %s", found - strlen("ffffffff00000000 b"), sites);
	free(symbols);
}

/* Load a jitframe that watches, in place of @site, a function that nothing here calls. */
int load_without_site(const char *site)
{
	return load_altered((const char *[]){ site, UNCALLED_SITE, NULL });
}
