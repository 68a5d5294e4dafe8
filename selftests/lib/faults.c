// SPDX-License-Identifier: GPL-2.0
/* Injecting faults into jitframe, with the help of the test modules jf_faults and jf_target. */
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

/*
 * Of the allocations that jitframe's own code makes from now on, let the first @skip succeed and
 * make the next @fail fail.  jitframe must be loaded.
 */
void fail_jitframe_allocations(unsigned int skip, unsigned int fail)
{
	static uint64_t start = UINT64_MAX, end;
	char *rest = end ? NULL : read_added_symbols(), *line;

	/*
	 * On the first call, find the lowest and highest addresses of jitframe's functions.  The
	 * range leaves out the body of the last function, which is assumed to allocate nothing.
	 */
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

/*
 * Of the allocations that are made during this task's next rmmod, by jitframe or by the kernel's
 * own code, let the first @skip succeed and make the next @fail fail.
 */
void fail_rmmod_allocations(unsigned int skip, unsigned int fail)
{
	load("jf_faults", "");
	write_file(PARAMETERS "pid", "%d", gettid());
	set_fault_counts(skip, fail);
}

/* Let all allocations succeed again.  Returns true if every requested failure had happened. */
bool stop_failing_allocations(void)
{
	return !swap_number(PARAMETERS "fail", 0);
}

/*
 * Start unloading jitframe in a child process, and leave the child paused just after jitframe has
 * stopped tracing its sites.  Returns the child's pid, for finish_rmmod(). jf_faults must be loaded
 * with pauses=1, which pauses the rmmod at each cancel_delayed_work_sync().
 */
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

/* Let the child that start_paused_rmmod() returned go on, and wait until it has finished. */
void finish_rmmod(pid_t pid)
{
	write_file(PARAMETERS "pid", "0");
	reap(pid);
}

/*
 * Remove some functions from the filter of the loaded jitframe's ftrace_ops, without jitframe's
 * knowledge, so that it misses their calls.  @format gives their names, with spaces between.
 */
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

/* Does the kernel allocate BPF programs from packs, which many programs share? */
bool packs_programs(void)
{
	return symbol_address(PACK_FILLER);
}

bool packs_trampolines(void)
{
	return packs_programs() && symbol_address("arch_alloc_bpf_trampoline");
}

/* Return the sites at which jitframe learns that BPF code is being freed. */
const char *bpf_death_sites(void)
{
	return packs_trampolines() ? "bpf_jit_free " PACK_SITE :
				     "bpf_jit_free " PACK_SITE " " PAGE_SITE;
}

/*
 * Load a copy of jitframe that traces UNCALLED_SITE instead of the function @site, and so misses
 * every call of @site.  Returns 0 or a negative errno.
 */
int load_without_site(const char *site)
{
	return load_altered((const char *[]){ site, UNCALLED_SITE, NULL });
}
