// SPDX-License-Identifier: GPL-2.0
/* jitframe verify: make each kind of generated code, and prove the stacks through it. */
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
	bool absent;	/* this CPU has no such code */
} kinds[] = {
	{ { JF_KIND_BPF_PROG },		 try_program },
	{ { JF_KIND_BPF_CLASSIC },	 try_filter },
	{ { JF_KIND_BPF_TRAMPOLINE },	 try_trampolines },
	{ { JF_KIND_BPF_STRUCT_OPS },	 try_struct_ops },
	{ { JF_KIND_BPF_DISPATCHER },	 try_dispatcher, !JF_XDP_DISPATCHER },
	{ { JF_KIND_FTRACE_TRAMPOLINE }, try_ftrace, JF_CPU_LACKS & JF_FTRACE },
	{ { JF_KIND_KPROBE_BUFFER },	 try_kprobe_buffer, JF_CPU_LACKS & JF_KPROBE_BUFFERS },
	{ { JF_KIND_KPROBE_SLOT },	 JF_SLOT_BREAKPOINTS ? try_kprobe_slot : try_slots_life },
};

static struct kind *kind_from(struct kind *kind)
{
	while (kind < kinds + ARRAY_SIZE(kinds) && kind->absent)
		kind++;
	return kind < kinds + ARRAY_SIZE(kinds) ? kind : NULL;
}

#define for_each_kind(kind) for (kind = kind_from(kinds); kind; kind = kind_from(kind + 1))

/* What the module holds against a kind explains more than a trial would. */
static void ask_module(void)
{
	struct feature *features = read_features();
	struct kind *kind;

	for_each_kind(kind) {
		const struct feature *feature = feature_named(features, kind->trial.kind);

		if (feature->why)
			fail_trial(&kind->trial, "the module %s: %s",
				   feature->off ? "has turned it off" : "has noticed a fault",
				   feature->why);
	}
	free(features);
}

static const struct region *survivor_of(const struct trial *trial, const struct table *table)
{
	const struct mortal *mortal;

	for (mortal = trial->mortals; mortal < trial->mortals + trial->nr_mortals; mortal++) {
		const struct region *region = living_at(table, mortal->start);

		if (region && region->born == mortal->born)
			return region;
	}
	return NULL;
}

/* The kernel frees code a few grace periods after its last use. */
static void await_deaths(void)
{
	const uint64_t limit = kernel_monotonic_time() + DEATH_WAIT * NSEC_PER_SEC;
	const struct region *survivor;
	struct table table;
	struct kind *kind;
	bool waiting;

	do {
		usleep(50000);
		waiting = false;
		read_table(&table);
		for_each_kind(kind) {
			survivor = survivor_of(&kind->trial, &table);
			if (survivor && table.source.time < limit)
				waiting = true;
			else if (survivor)
				fail_trial(&kind->trial, "%s outlived its last use by %d seconds",
					   survivor->name, DEATH_WAIT);
		}
		free_table(&table);
	} while (waiting);
}

static void put_trial(const struct trial *trial)
{
	static const char *const results[] = { "proven", "skipped", "failed" };
	const char *lives = trial->nr_mortals ? "; its regions came and went" : "";
	char *proof = !trial->instructions ?
		      format_text("exact when the module was loaded%s", lives) :
		      format_text("exact at %u instruction%s%s", trial->instructions,
				  trial->instructions == 1 ? "" : "s", lives);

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

/* The trials will show what follows from these. */
static void check_hook(const char *stats)
{
	if (!stat_value(stats, "hook_live"))
		warn("the hook isn't live: see 'jitframe doctor'");
	else if (hook_is_plain_kprobe())
		warn("hook=kprobe is skipped inside other kprobes; the other hooks aren't");
}

enum status do_verify(char **args)
{
	struct table table;
	struct kind *kind;

	read_table(&table);
	need_addresses(&table);
	check_hook(table.source.texts[TEXT_STATS]);
	free_table(&table);
	/* Two runs would probe the same function.  The lock lasts until the process ends. */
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
