// SPDX-License-Identifier: GPL-2.0
/*
 * Make each of jitframe's allocations fail in turn, during module init and while it records new
 * code.  Module init must fail cleanly, or else jitframe must end up with the same regions as it
 * would have without the failure.
 */
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/variants.h"
#include "lib/workloads.h"

#define FAILSLAB	DEBUGFS "failslab/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"
#define KMEMLEAK_ALLOC	"__alloc_object"

/*
 * Set up fault injection so that fail-nth counts only allocations that have a module's code on
 * their stack, and not those that kmemleak makes to track them.
 */
static void limit_faults_to_modules(void)
{
	char after_vmlinux[32], reject_start[32] = "0", reject_end[32] = "0";
	const char *const kinds[] = { FAILSLAB, DEBUGFS "fail_page_alloc/" };
	const char *const settings[][2] = {
		{ "ignore-gfp-wait", "N" }, { "verbose", "0" }, { "stacktrace-depth", "8" },
		{ "require-start", after_vmlinux }, { "require-end", "0xffffffffff000000" },
		{ "reject-start", reject_start }, { "reject-end", reject_end },
	};
	char path[128];
	unsigned int i;

	must(symbol_address("_end"));
	snprintf(after_vmlinux, sizeof(after_vmlinux), "%#lx", symbol_address("_end"));
	if (symbol_address(KMEMLEAK_ALLOC)) {
		snprintf(reject_start, sizeof(reject_start), "%#lx",
			 symbol_address(KMEMLEAK_ALLOC));
		snprintf(reject_end, sizeof(reject_end), "%#lx", symbol_end(KMEMLEAK_ALLOC));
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

/*
 * Count the regions that were born at the time @since or later.  Returns -1 if any region's layout
 * is not exact.  Two sorts of region come and go by themselves, and are left out: the nameless
 * programs with which libbpf probes the kernel, and, if @since is 0, ftrace trampolines, which
 * include jitframe's own.
 */
static int count_exact(double since)
{
	struct regions regions = read_regions();
	const struct region *region;
	int count = 0;

	for_each_region(region, regions) {
		bool libbpf_probe = !strcmp(region->kind, "bpf-prog") &&
				    count_of(region->name, "_") == 2;

		if (strcmp(region->layout, "exact")) {
			count = -1;
			break;
		}
		count += region->born >= since && !libbpf_probe &&
			 (since || !contains(region->kind, "ftrace"));
	}
	free_regions(regions);
	return count;
}

/*
 * Wait for jitframe to recover from a failed allocation: it has @expected regions born at @since or
 * later, all regions are exact, and they agree with kallsyms.  Returns false on a timeout.
 */
static bool recovers(double since, int expected)
{
	return eventually(PATIENCE, count_exact(since) == expected &&
			  !count_differences_from_kallsyms());
}

/*
 * The timeout is long: this loads jitframe once for each allocation, and each load takes seconds on
 * a debug kernel.
 */
TEST_F_TIMEOUT(clean, each_allocation_fails_at_load, 1800)
{
	const char *const names[] = { "fexit", "socket_filter", PROBE_WORKLOAD };
	unsigned int nth, failed = 0, counted = 0;
	struct running running[ARRAY_SIZE(names)];
	bool injected = true;
	int expected;

	if (access(FAILSLAB, F_OK))
		SKIP(return, "the kernel has no CONFIG_FAILSLAB");
	for (nth = 0; nth < ARRAY_SIZE(names); nth++)
		start_workload(workload_named(names[nth]), &running[nth]);
	/* Give the kernel time to free the code of earlier tests, which would change the count. */
	sleep(5);
	load("jitframe", "");
	expected = count_exact(0);
	ASSERT_GE(expected, 5);
	unload("jitframe");
	limit_faults_to_modules();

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
		/*
		 * If the failed allocation was for debugfs, the whole directory must be missing,
		 * and there is nothing to check.
		 */
		if (!access(DEBUGFS "jitframe", F_OK)) {
			EXPECT_TRUE(recovers(0, expected));
			counted += read_stat("no_memory") > 0;
		}
		unload("jitframe");
	}
	printf("# %u allocations: %u made module init fail, %u were counted in no_memory\n",
	       nth - 2, failed, counted);
	EXPECT_GT(failed, 0);
	EXPECT_GT(counted, 5);
}

WORKLOAD_FIXTURE(birth, one_of_each_kind);

/*
 * Stop @workload, and wait until the regions born since @start have gone.  A kprobe that is
 * registered again too soon reuses its old buffer, and jitframe would see no new code.
 */
static void stop_and_wait(const struct workload *workload, struct running *running, double start)
{
	stop_workload(workload, running);
	must(eventually(PATIENCE, !count_exact(start)));
}

CASE_OF(birth, each_allocation_fails)
{
	const struct workload *workload = variant->workload;
	const bool tiny = !strcmp(workload->kind, "bpf-classic") ||
			  !strcmp(workload->kind, "kprobe-slot");
	struct running running;
	bool injected = true;
	unsigned int nth;
	double start;
	int expected;

	load("jitframe", "hook=ftrace");
	fail_jitframe_allocations(0, 0);
	/* The first start creates some code only once, so take the count from the second start. */
	for (nth = 0; nth < 2; nth++) {
		start = now();
		start_workload(workload, &running);
		expected = count_exact(start);
		stop_and_wait(workload, &running, start);
	}
	ASSERT_GT(expected, 0);

	for (nth = 1; injected; nth++) {
		long before = read_stat("no_memory");

		start = now();
		fail_jitframe_allocations(nth - 1, 1);
		start_workload(workload, &running);
		injected = stop_failing_allocations();
		EXPECT_EQ(read_stat("no_memory") - before, injected);
		ASSERT_TRUE(recovers(start, expected));
		workload->run(&running);
		stop_and_wait(workload, &running, start);
	}
	printf("# %u allocations, %ld counted in no_memory\n", nth - 2, read_stat("no_memory"));
	/*
	 * New code needs one allocation for its region, and one for its analysis unless it is tiny.
	 */
	EXPECT_GE(read_stat("no_memory"), tiny ? 1 : 2);
}

TEST_HARNESS_MAIN
