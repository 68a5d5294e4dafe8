// SPDX-License-Identifier: GPL-2.0
/*
 * The trials of jitframe verify for ftrace trampolines, for the buffers of optimised kprobes, and
 * for the slots in which kprobes single-step an instruction.  All of them trace one kernel
 * function, TIMES_HOST, which is called "the host" below.
 */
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
 * Run the function tracer on the host in a tracing instance of our own, so that ftrace makes a
 * trampoline.  An instance isn't removed when the process exits, so block signals until we have
 * removed it.  If SIGKILL leaves the instance behind, the next run removes it.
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
		return fail_trial(trial, "can't create a kprobe without CONFIG_KPROBE_EVENTS");
	if (!armed)
		return fail_trial(trial, "kprobes are off: write 1 to debugfs's kprobes/enabled");
	return begin_trial(trial, TIMES_HOST, call_times);
}

/*
 * Put a kprobe on the first instruction of the host, at or after *@offset, that the kernel lets us
 * probe, and update *@offset.  Returns the perf event's descriptor, or -1 if there is none.
 */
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
 * Check the regions of the trial's kind that belong to kprobes in the host, stopping once one of
 * them has run.  Wait up to @wait nanoseconds for the kernel to start using the code.  Returns the
 * number of regions that were tried.
 *
 * The regions are found by name and not by time of birth, because a kprobe that is registered again
 * soon after its removal reuses its old code.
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
		fail_trial(trial, "the stacks have an unexpected caller in generated code");
	return found;
}

void try_kprobe_buffer(struct trial *trial)
{
	uint64_t offset;
	unsigned int tries = MAX_PROBES;
	bool optimized = false;
	int probe;

	if (!read_number("/proc/sys/debug/kprobes-optimization", 1)) {
		fail_trial(trial, "kprobe optimisation is off: %s",
			   "run 'sysctl debug.kprobes-optimization=1'");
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
			fail_trial(trial, "the module registered no region for the test's kprobe");
		close(probe);
	}
	if (!optimized)
		skip_trial(trial, "this kernel optimises no kprobe in " TIMES_HOST);
	else if (!trial->instructions)
		fail_trial(trial, "the optimised kprobe's buffer never ran");
}

/*
 * An optimised kprobe doesn't use its single-step slot.  The kernel can't optimise a kprobe if its
 * jump would cover another kprobe, so keep adding kprobes on consecutive instructions until one of
 * the slots runs.
 */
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
		fail_trial(trial, "the module registered no region for the test's kprobe");
	else if (!trial->instructions)
		fail_trial(trial, "none of the test's kprobes ran its single-step slot");
	while (count--)
		close(probes[count]);
}

/*
 * Look for new regions that belong to a kprobe in the host and whose unwind rows are all known.
 * Record them, so that verify checks later that they are removed.  Returns whether there is any.
 */
static bool find_slot(struct trial *trial)
{
	struct region **regions;
	struct table table;
	size_t count;

	read_table(&table);
	for (regions = living_named(&table, "kprobe_at_" TIMES_HOST, &count); count--; regions++)
		if ((*regions)->born >= trial->since && !strcmp((*regions)->layout, "exact"))
			*append(trial->tracked, trial->nr_tracked) =
				(struct region_key){ (*regions)->start, (*regions)->born };
	free_table(&table);
	return trial->nr_tracked;
}

/*
 * The kprobe-slot trial for arm64, where debug exceptions are masked in a slot, so our breakpoint
 * can't take a trace there.  The module's load-time self-test has checked such a trace instead.  So
 * require that the self-test passed, and check only that a slot's region is added and removed.
 */
void try_slot_region(struct trial *trial)
{
	struct feature *features = read_features();
	unsigned int tries = MAX_PROBES;
	bool found = false;
	uint64_t offset;
	int probe;

	if (!feature_named(features, trial->kind)->proven)
		skip_trial(trial, "only the load-time self-test can check a slot on this CPU, %s",
			   "and kprobes were off when the module was loaded");
	free(features);
	if (!begin_probing(trial))
		return;
	/* A probed branch is simulated and gets no slot, so try one instruction after another. */
	for (offset = trial->body; !found && tries--; offset += JF_INSN_ALIGN) {
		probe = open_next_probe(trial, &offset);
		if (probe < 0)
			break;
		found = find_slot(trial);
		close(probe);
	}
	if (!found)
		fail_trial(trial, "the module registered no region for any kprobe in " TIMES_HOST);
}
