// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe verify: check on the running kernel that stack traces through generated code are right.
 *
 * For each kind of generated code, a "trial" in trial/ makes the kernel generate some, and checks
 * the trace at each instruction that runs.  This file runs the trials, checks that the module
 * removes its regions (its records of that code) once the code is freed, and prints the results.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "abi/features.h"
#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/input/features.h"
#include "tool/input/load.h"
#include "tool/input/namespaces.h"
#include "tool/input/source.h"
#include "tool/trial/bpf.h"
#include "tool/trial/tracers.h"

#define DEATH_WAIT	10	/* seconds */

static struct kind {
	struct trial trial;
	void (*try)(struct trial *trial);
	bool absent;	/* kernels for this CPU never generate this kind */
} kinds[] = {
	{ { JF_KIND_BPF_PROG },		 try_program },
	{ { JF_KIND_BPF_CLASSIC },	 try_filter },
	{ { JF_KIND_BPF_TRAMPOLINE },	 try_trampolines },
	{ { JF_KIND_BPF_STRUCT_OPS },	 try_struct_ops },
	{ { JF_KIND_BPF_DISPATCHER },	 try_dispatcher, !JF_XDP_DISPATCHER },
	{ { JF_KIND_FTRACE_TRAMPOLINE }, try_ftrace, JF_CPU_LACKS & JF_FTRACE },
	{ { JF_KIND_KPROBE_BUFFER },	 try_kprobe_buffer, JF_CPU_LACKS & JF_KPROBE_BUFFERS },
	{ { JF_KIND_KPROBE_SLOT },	 JF_SLOT_BREAKPOINTS ? try_kprobe_slot : try_slot_region },
};

/* Return the first entry of kinds[] at or after @kind that exists on this CPU, or NULL. */
static struct kind *kind_from(struct kind *kind)
{
	while (kind < kinds + ARRAY_SIZE(kinds) && kind->absent)
		kind++;
	return kind < kinds + ARRAY_SIZE(kinds) ? kind : NULL;
}

#define for_each_kind(kind) for (kind = kind_from(kinds); kind; kind = kind_from(kind + 1))

/*
 * Fail the trial of each kind that the module's features file reports as off or faulty.  The
 * module's own reason is more useful to the user than the symptom that the trial would find.
 */
static void ask_module(void)
{
	struct feature *features = read_features();
	struct kind *kind;

	for_each_kind(kind) {
		const struct feature *feature = feature_named(features, kind->trial.kind);

		if (feature->why)
			fail_trial(&kind->trial, "the module %s: %s",
				   feature->off ? "has turned this kind off" : "has found a fault",
				   feature->why);
	}
	free(features);
}

/* Return a region that @trial made and that @table still lists as living, or NULL if none is. */
static const struct region *first_still_living(const struct trial *trial, const struct table *table)
{
	const struct region_key *key;

	for (key = trial->tracked; key < trial->tracked + trial->nr_tracked; key++) {
		const struct region *region = living_at(table, key->start);

		if (region && region->born == key->born)
			return region;
	}
	return NULL;
}

/*
 * Wait for the module to remove the trials' regions.  The kernel frees code a few RCU grace periods
 * after its last use.  Fail each trial that still has a region after DEATH_WAIT seconds.
 */
static void await_deaths(void)
{
	const uint64_t limit = kernel_monotonic_time() + DEATH_WAIT * NSEC_PER_SEC;
	const struct region *living;
	struct table table;
	struct kind *kind;
	bool waiting;

	do {
		usleep(50000);
		waiting = false;
		read_table(&table);
		for_each_kind(kind) {
			living = first_still_living(&kind->trial, &table);
			if (living && table.source.time < limit)
				waiting = true;
			else if (living)
				fail_trial(&kind->trial,
					   "%s is still registered %d seconds after its last use",
					   living->name, DEATH_WAIT);
		}
		free_table(&table);
	} while (waiting);
}

static void put_trial(const struct trial *trial)
{
	static const char *const results[] = { "proven", "skipped", "failed" };
	const char *removal = trial->nr_tracked ? "; regions were added and removed" : "";
	char *proof = !trial->instructions ?
		      format_text("stack correct in the load-time self-test%s", removal) :
		      format_text("stack correct at %u instruction%s%s", trial->instructions,
				  trial->instructions == 1 ? "" : "s", removal);

	if (options.json) {
		json_open(NULL, '{');
		json_string("kind", trial->kind);
		json_string("result", results[trial->result]);
		json_number("instructions", trial->instructions);
		json_string("message", trial->why ?: proof);
		json_close('}');
	} else {
		printf("%-8s%-18s", results[trial->result], trial->kind);
		put_text(stdout, trial->why ?: proof);
		putchar('\n');
	}
	free(proof);
}

static enum status put_results(void)
{
	bool failed = false, tried = false;
	struct kind *kind;

	if (options.json) {
		json_open(NULL, '{');
		json_open("kinds", '[');
	}
	for_each_kind(kind) {
		put_trial(&kind->trial);
		failed |= kind->trial.result == FAILED;
		tried |= kind->trial.result == PROVEN;
	}
	if (options.json) {
		json_close(']');
		json_bool("proven", tried && !failed);
		json_close('}');
	}
	return tried && !failed ? STATUS_OK : STATUS_NO;
}

/* Warn if the state of the module's unwinder hook will make trials fail.  They are run anyway. */
static void check_hook(const char *stats)
{
	if (!stat_value(stats, "hook_live"))
		warn("the module hasn't hooked the unwinder: run 'jitframe doctor' to see why");
	else if (hook_is_plain_kprobe())
		warn("with hook=kprobe, traces taken inside other kprobes aren't fixed: %s",
		     "load the module without that parameter");
}

enum status do_verify(char **args)
{
	struct table table;
	struct kind *kind;

	read_table(&table);
	need_addresses(&table);
	check_hook(table.source.texts[TEXT_STATS]);
	free_table(&table);
	/*
	 * Two runs at once would probe the same function and disturb each other, so take a lock.
	 * It is released when the process exits.
	 */
	flock(open(module_directory(), O_RDONLY | O_CLOEXEC), LOCK_EX);
	read_functions();
	if (!function_named(TIMES_HOST))
		fail(STATUS_FAILED, "this kernel has no function " TIMES_HOST);
	open_sampler(function_named(TIMES_HOST)->start);

	ask_module();
	for_each_kind(kind)
		if (!kind->trial.result)
			kind->try(&kind->trial);
	await_deaths();
	ask_module();
	return put_results();
}
