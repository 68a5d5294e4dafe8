// SPDX-License-Identifier: GPL-2.0
/* Trials of ftrace's and kprobes' code. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tool/input/features.h"
#include "tool/input/load.h"
#include "tool/input/source.h"
#include "tool/trial/tracers.h"

#define INSTANCE	"instances/jitframe-verify"
#define KPROBE_PMU	"/sys/bus/event_source/devices/kprobe/type"
#define MAX_PROBES	24
#define OPTIMIZER_WAIT	(8 * NSEC_PER_SEC)

static char *instance;

static void remove_instance(void)
{
	rmdir(instance);
}

static bool set_in_instance(struct trial *trial, const char *name, const char *value)
{
	char *path = format_text("%s/%s", instance, name);
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	bool done = fd >= 0 && dprintf(fd, "%s\n", value) > 0;

	if (!done)
		fail_trial(trial, "can't write %s to %s: %m", value, path);
	close(fd);
	free(path);
	return done;
}

/*
 * No file descriptor holds an instance, so signals wait until it has gone.  If SIGKILL leaves
 * it, the next run removes it.
 */
void try_ftrace(struct trial *trial)
{
	sigset_t all, before;

	instance = path_in_mount("tracefs", INSTANCE) ?:
		   format_text("%s/../tracing/" INSTANCE, module_directory());
	remove_instance();
	if (!begin_trial(trial, TIMES_HOST, call_times))
		return;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	atexit(remove_instance);
	if (mkdir(instance, 0700))
		fail_trial(trial, "can't make %s: %m", instance);
	else if (set_in_instance(trial, "set_ftrace_filter", TIMES_HOST) &&
		 set_in_instance(trial, "current_tracer", "function"))
		judge_new_regions(trial, trial->kind, (struct shape){});
	remove_instance();
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static bool begin_probing(struct trial *trial)
{
	char *path = format_text("%s/../kprobes/enabled", module_directory());
	bool armed = read_number(path, 1);

	free(path);
	if (access(KPROBE_PMU, F_OK))
		return fail_trial(trial, "without CONFIG_KPROBE_EVENTS, we can't make one");
	if (!armed)
		return fail_trial(trial, "kprobes are off: write 1 to debugfs's kprobes/enabled");
	return begin_trial(trial, TIMES_HOST, call_times);
}

/* Probe the first instruction from *@offset on that the kernel accepts.  Returns -1 for none. */
static int open_next_probe(const struct trial *trial, uint64_t *offset)
{
	struct perf_event_attr attr = {
		.type = read_number(KPROBE_PMU, -1),
		.size = sizeof(attr),
		.kprobe_func = (uintptr_t)TIMES_HOST,
	};
	int fd;

	for (; trial->host->start + *offset < function_end(trial->host); *offset += JF_INSN_ALIGN) {
		attr.probe_offset = *offset;
		fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
		if (fd >= 0)
			return fd;
	}
	return -1;
}

static bool is_optimized(uint64_t offset)
{
	char *path = format_text("%s/../kprobes/list", module_directory());
	char *place = format_text(" " TIMES_HOST "+0x%" PRIx64 " ", offset);
	char *list = read_text(path), *line = list ? strstr(list, place) : NULL;
	bool found = line && strstr(strsep(&line, "\n"), "[OPTIMIZED]");

	free(list);
	free(place);
	free(path);
	return found;
}

/*
 * Judge the regions of the trial's kind for probes in the host, until one has run, and return
 * how many there are.  A probe that comes back soon has its old code, so their age is no guide.
 */
static unsigned int judge_probes(struct trial *trial, uint64_t wait)
{
	unsigned int found = 0, generated = 0;
	uint64_t limit = monotonic_time() + wait;
	struct region **regions;
	struct table table;
	struct trace trace;
	size_t count;

	read_table(&table);
	for (regions = living_named(&table, "kprobe_at_" TIMES_HOST, &count); count--; regions++) {
		const struct region *region = *regions;

		if (strcmp(region->kind, trial->kind) || trial->instructions)
			continue;
		found++;
		while (!sample_at(region->start, trial->run, &trace) && monotonic_time() < limit)
			usleep(20000);
		judge_region(trial, region, (struct shape){}, &generated);
	}
	free_table(&table);
	if (generated)
		fail_trial(trial, "the stacks have a generated caller too many");
	return found;
}

void try_kprobe_buffer(struct trial *trial)
{
	uint64_t offset;
	unsigned int tries = MAX_PROBES;
	bool optimized = false;
	int probe;

	if (!read_number("/proc/sys/debug/kprobes-optimization", 1)) {
		fail_trial(trial, "they are off: run 'sysctl debug.kprobes-optimization=1'");
		return;
	}
	if (!begin_probing(trial))
		return;
	for (offset = trial->body; !optimized && tries--; offset += JF_INSN_ALIGN) {
		probe = open_next_probe(trial, &offset);
		if (probe < 0)
			break;
		optimized = is_optimized(offset);
		if (optimized && !judge_probes(trial, OPTIMIZER_WAIT))
			fail_trial(trial, "the kernel made one, but no region was born");
		close(probe);
	}
	if (!optimized)
		skip_trial(trial, "this kernel optimises no kprobe in " TIMES_HOST);
	else if (!trial->instructions)
		fail_trial(trial, "the kernel didn't come to use it");
}

/* An optimised probe doesn't use its slot.  Keep adding probes, which get in each other's way. */
void try_kprobe_slot(struct trial *trial)
{
	uint64_t offset;
	unsigned int count = 0, found = 0;
	int probes[MAX_PROBES];

	if (!begin_probing(trial))
		return;
	for (offset = trial->body; count < MAX_PROBES && !trial->instructions && !trial->result;
	     offset += JF_INSN_ALIGN) {
		probes[count] = open_next_probe(trial, &offset);
		if (probes[count] < 0)
			break;
		count++;
		found += judge_probes(trial, 0);
	}
	if (!count)
		fail_trial(trial, "the kernel accepts no kprobe in " TIMES_HOST ": %m");
	else if (!found)
		fail_trial(trial, "the kernel made one, but no region was born");
	else if (!trial->instructions)
		fail_trial(trial, "the kernel didn't come to use one");
	while (count--)
		close(probes[count]);
}

/* Is there a slot for a probe in the host?  If so, it must die later. */
static bool find_slot(struct trial *trial)
{
	struct region **regions;
	struct table table;
	size_t count;

	read_table(&table);
	for (regions = living_named(&table, "kprobe_at_" TIMES_HOST, &count); count--; regions++)
		if ((*regions)->born >= trial->since && !strcmp((*regions)->layout, "exact"))
			*append(trial->mortals, trial->nr_mortals) =
				(struct mortal){ (*regions)->start, (*regions)->born };
	free_table(&table);
	return trial->nr_mortals;
}

/* Where nothing can interrupt a slot, only the module can walk from one, and did at its load. */
void try_slots_life(struct trial *trial)
{
	struct feature *features = read_features();
	unsigned int tries = MAX_PROBES;
	bool found = false;
	uint64_t offset;
	int probe;

	if (!feature_named(features, trial->kind)->proven)
		skip_trial(trial, "only the load can walk from one, and kprobes were off then");
	free(features);
	if (!begin_probing(trial))
		return;
	/* A branch gets none. */
	for (offset = trial->body; !found && tries--; offset += JF_INSN_ALIGN) {
		probe = open_next_probe(trial, &offset);
		if (probe < 0)
			break;
		found = find_slot(trial);
		close(probe);
	}
	if (!found)
		fail_trial(trial, "no region was born for any kprobe in " TIMES_HOST);
}
