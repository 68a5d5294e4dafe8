// SPDX-License-Identifier: GPL-2.0
/* Failed allocations, and others on the sites that we watch. */
#include <fcntl.h>
#include <sys/socket.h>

#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define FAILSLAB	DEBUGFS "failslab/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define TRACKER		"__alloc_object"

/* Let fail-nth count only allocations that are made for a module, and not kmemleak's own. */
static void aim_at_modules(void)
{
	char after_vmlinux[32], tracker[32] = "0", tracker_end[32] = "0";
	const char *const kinds[] = { FAILSLAB, DEBUGFS "fail_page_alloc/" };
	const char *const settings[][2] = {
		{ "ignore-gfp-wait", "N" }, { "verbose", "0" }, { "stacktrace-depth", "8" },
		{ "require-start", after_vmlinux }, { "require-end", "0xffffffffff000000" },
		{ "reject-start", tracker }, { "reject-end", tracker_end },
	};
	char path[128];
	unsigned int i;

	must(symbol_address("_end"));
	snprintf(after_vmlinux, sizeof(after_vmlinux), "%#lx", symbol_address("_end"));
	if (symbol_address(TRACKER)) {
		snprintf(tracker, sizeof(tracker), "%#lx", symbol_address(TRACKER));
		snprintf(tracker_end, sizeof(tracker_end), "%#lx", symbol_end(TRACKER));
	}
	for (i = 0; i < ARRAY_SIZE(kinds) * ARRAY_SIZE(settings); i++) {
		snprintf(path, sizeof(path), "%s%s", kinds[i % 2], settings[i / 2][0]);
		write_file(path, "%s", settings[i / 2][1]);
	}
}

/* Stop injecting, and return whether the fault was used. */
static bool fault_was_injected(void)
{
	return !swap_number(FAIL_NTH, 0);
}

/* Whatever is there is exact or not known at all; and after a new scan, nothing is missing. */
static bool recovers(void)
{
	struct regions regions = read_regions();
	const struct region *region;

	for_each_region(region, regions)
		if (!strcmp(region->layout, "partial"))
			return false;
	return eventually(PATIENCE, !count_differences_from_kallsyms());
}

CASE(each_allocation_fails_at_load)
{
	const char *const names[] = { "fexit", "socket_filter", "optimized_kprobe" };
	unsigned int nth, failed = 0, counted = 0;
	struct running running[ARRAY_SIZE(names)];
	bool injected = true;

	if (access(FAILSLAB, F_OK))
		SKIP(return, "the kernel has no CONFIG_FAILSLAB");
	for (nth = 0; nth < ARRAY_SIZE(names); nth++)
		start_workload(workload_named(names[nth]), &running[nth]);
	aim_at_modules();

	for (nth = 1; injected; nth++) {
		int err;

		write_file(FAIL_NTH, "%u", nth);
		err = try_load("jitframe", "");
		injected = fault_was_injected();
		if (err) {
			EXPECT_TRUE(injected);
			EXPECT_FALSE(contains(read_file(TRACEFS "enabled_functions"),
					      "bpf_jit_free"));
			failed++;
			continue;
		}
		/* One of the files themselves may be what's missing. */
		if (!access(REGIONS, F_OK) && !access(STATS, F_OK)) {
			EXPECT_TRUE(recovers());
			counted += read_stat("no_memory") > 0;
		}
		unload("jitframe");
	}
	printf("# %u allocations: %u stopped the load, %u were counted\n",
	       nth - 2, failed, counted);
	EXPECT_GT(failed, 0);
	EXPECT_GT(counted, 5);
}

FIXTURE(birth) {};
FIXTURE_SETUP(birth) {}
FIXTURE_TEARDOWN_PARENT(birth) { restore_system(); }

FIXTURE_VARIANT(birth) {
	const char *workload;
};

FIXTURE_VARIANT_ADD(birth, subprograms) { "subprograms" };
FIXTURE_VARIANT_ADD(birth, socket_filter) { "socket_filter" };
FIXTURE_VARIANT_ADD(birth, fexit) { "fexit" };
FIXTURE_VARIANT_ADD(birth, struct_ops) { "struct_ops" };
FIXTURE_VARIANT_ADD(birth, function_tracer) { "function_tracer" };
FIXTURE_VARIANT_ADD(birth, optimized_kprobe) { "optimized_kprobe" };

CASE_OF(birth, each_allocation_fails)
{
	const struct workload *workload = workload_named(variant->workload);
	struct running running;
	bool injected = true;
	unsigned int nth;

	if (access(FAILSLAB, F_OK))
		SKIP(return, "the kernel has no CONFIG_FAILSLAB");
	load("jitframe", "hook=ftrace");
	/* A first start does some things only once. */
	start_workload(workload, &running);
	stop_workload(workload, &running);
	aim_at_modules();

	for (nth = 1; injected; nth++) {
		long before = read_stat("no_memory");

		write_file(FAIL_NTH, "%u", nth);
		start_workload(workload, &running);
		injected = fault_was_injected();
		/* The slab allocator absorbs a failure to get its preferred pages. */
		EXPECT_LE(read_stat("no_memory") - before, injected);
		EXPECT_TRUE(recovers());
		workload->run(&running);
		stop_workload(workload, &running);
	}
	printf("# %u allocations, %ld counted\n", nth - 2, read_stat("no_memory"));
	/* A birth allocates for the analysis, and for the region. */
	EXPECT_GE(read_stat("no_memory"), 2);
}

/* Does a program get its region and exact stacks, and lose the region when freed? */
static bool lives_and_dies(void)
{
	int filtered = socket(AF_UNIX, SOCK_DGRAM, 0);
	unsigned int before = count_regions("bpf-classic");
	bool born;

	must(!attach_classic_filter(filtered));
	born = count_regions("bpf-classic") == before + 1;
	close(filtered);
	return born && unwinds_through_bpf() &&
	       eventually(PATIENCE, count_regions("bpf-classic") == before &&
			  !count_differences_from_kallsyms());
}

CASE(a_tracer_shares_our_sites)
{
	load("jitframe", "");
	start_tracer("function", "bpf_* text_poke* perf_event_* unwind_next_frame register_kprobe");
	EXPECT_TRUE(lives_and_dies());
	stop_tracers();
	EXPECT_TRUE(lives_and_dies());
}

CASE(bpf_programs_share_our_sites)
{
	const char *const sites[] = {
		"bpf_jit_free", "text_poke_set", "perf_event_bpf_event", "unwind_next_frame",
	};
	struct programs programs[ARRAY_SIZE(sites)];
	unsigned int i;

	load("jitframe", "");
	for (i = 0; i < ARRAY_SIZE(sites); i++)
		programs[i] = attach_program("tracing", "counts", sites[i], 0);
	EXPECT_TRUE(lives_and_dies());
	for (i = 0; i < ARRAY_SIZE(sites); i++) {
		EXPECT_GT(get_shared(&programs[i]).runs, 0);
		close_programs(&programs[i]);
	}
	EXPECT_TRUE(lives_and_dies());
}

CASE(a_live_patch_takes_one_of_our_sites)
{
	load("jitframe", "");
	load("jf_target", "");
	load("jf_patch_a", "target=perf_event_bpf_event");
	EXPECT_TRUE(lives_and_dies());
	unload("jf_patch_a");
	EXPECT_TRUE(lives_and_dies());
}

CASE(deaths_are_seen_while_kprobes_are_disarmed)
{
	load("jitframe", "");
	write_file(KPROBES_ENABLED, "0");
	EXPECT_TRUE(lives_and_dies());
}

CASE(an_unprivileged_reader_is_refused)
{
	load("jitframe", "");
	must(!seteuid(65534));
	EXPECT_EQ(open(REGIONS, O_RDONLY), -1);
	EXPECT_EQ(errno, EACCES);
	must(!seteuid(0));
}

TEST_HARNESS_MAIN
