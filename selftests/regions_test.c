// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe has one region for each range of code that the kernel has generated, and no others, as
 * that code is created and freed.  Also tests how the regions appear in debugfs and /proc/kallsyms.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define MAX_WORKLOADS	64
#define HIDDEN		"0000000000000000-0000000000000000 "

static struct running running[MAX_WORKLOADS];

static bool runs_with_others(const struct workload *workload)
{
	return can_run(workload) && !(workload->flags & ALONE);
}

static void start_all(void)
{
	const struct workload *workload;
	unsigned int i;

	for (i = 0; (workload = workload_number(i)); i++)
		if (runs_with_others(workload))
			start_workload(workload, &running[i]);
}

static void stop_all(void)
{
	const struct workload *workload;
	unsigned int i;

	for (i = 0; (workload = workload_number(i)); i++)
		if (runs_with_others(workload))
			stop_workload(workload, &running[i]);
}

static bool agrees_with_kallsyms(void)
{
	return eventually(PATIENCE, !count_differences_from_kallsyms());
}

static void expect_all_exact(struct __test_metadata *_metadata)
{
	struct regions regions = read_regions();
	const struct workload *workload;
	const struct region *region;
	unsigned int i;

	for_each_region(region, regions)
		EXPECT_STREQ(region->layout, "exact") TH_LOG("%s", region->name);
	for (i = 0; (workload = workload_number(i)); i++)
		if (runs_with_others(workload))
			EXPECT_GT(count_regions(workload->kind), 0);
	EXPECT_TRUE(agrees_with_kallsyms());
	EXPECT_EQ(read_stat("refused"), 0);
}

static bool has_region(const char *name)
{
	struct regions regions = read_regions();
	bool found = region_named(regions, name);

	free_regions(regions);
	return found;
}

static bool workloads_are_gone(void)
{
	return !count_regions("bpf-struct-ops") && !count_regions("kprobe-buffer") &&
	       !count_regions("kprobe-slot") && !has_region("_on_exit") && !has_region("_divide") &&
	       !has_region("_unprivileged");
}

CASE(regions_found_at_load)
{
	start_all();
	load("jitframe", "");
	expect_all_exact(_metadata);
	stop_all();
	EXPECT_TRUE(eventually(PATIENCE, workloads_are_gone()));
	EXPECT_TRUE(agrees_with_kallsyms());
}

CASE(regions_born_later)
{
	load("jitframe", "");
	start_all();
	expect_all_exact(_metadata);
	stop_all();
	EXPECT_TRUE(eventually(PATIENCE, workloads_are_gone()));
	EXPECT_TRUE(agrees_with_kallsyms());
}

static bool stop_churning;

/*
 * Keep creating programs, socket filters and trampolines until stop_churning is set.  A few of each
 * are alive at any time, and each new one replaces the oldest.
 */
static void *churn(void *unused)
{
	struct programs trampolines[2] = {};
	int programs[8] = {}, sockets[8] = {};
	unsigned int i;

	for (i = 0; i < 8 || !__atomic_load_n(&stop_churning, __ATOMIC_RELAXED); i++) {
		if (i >= 8) {
			close(programs[i % 8]);
			close(sockets[i % 8]);
		}
		programs[i % 8] = load_long_program(2 + i % 50);
		sockets[i % 8] = socket(AF_UNIX, SOCK_DGRAM, 0);
		must(programs[i % 8] > 0 && !attach_classic_filter(sockets[i % 8]));
		if (i % 64)
			continue;
		close_programs(&trampolines[i / 64 % 2]);
		trampolines[i / 64 % 2] = attach_anywhere("on_exit");
	}
	return NULL;
}

CASE(regions_born_and_freed_during_the_load)
{
	unsigned int round, filters;
	pthread_t thread;

	for (round = 0; round < 3; round++) {
		stop_churning = false;
		must(!pthread_create(&thread, NULL, churn, NULL));
		usleep(300000);
		load("jitframe", "");
		__atomic_store_n(&stop_churning, true, __ATOMIC_RELAXED);
		must(!pthread_join(thread, NULL));
		EXPECT_TRUE(agrees_with_kallsyms());
		EXPECT_EQ(read_stat("refused"), 0);

		/*
		 * kallsyms can't confirm the classic filters, because the kernel doesn't list them.
		 * So compare their number with what a fresh load finds, now that nothing is
		 * changing.
		 */
		sleep(1);
		filters = count_regions("bpf-classic");
		unload("jitframe");
		load("jitframe", "");
		EXPECT_EQ(count_regions("bpf-classic"), filters);
		unload("jitframe");
	}
}

CASE(regions_a_reused_address_has_the_new_code)
{
	load("jitframe", "");
	EXPECT_STREQ(reuse_an_address(500, packs_programs() ? 40 : 499).new.layout, "exact");
	EXPECT_EQ(read_stat("refused"), 0);
}

/*
 * A program of this size is too large for a pack, and jitframe analyses it in a worker.  Hardening
 * is off because the kernel would take quadratic time to blind the constants.
 */
CASE_OF(unhardened, regions_the_largest_program)
{
	struct region region;
	int fd;

	load("jitframe", "");
	fd = load_long_program(1000000);
	ASSERT_GT(fd, 0);
	region = region_of(fd);
	EXPECT_GT(region.end - region.start, 2 << 20);
	EXPECT_STREQ(region.layout, "exact");
	close(fd);
	EXPECT_TRUE(eventually(PATIENCE, !region_at(read_regions(), region.start)));
}

CASE(regions_layouts_has_the_rows)
{
	static const char *const rules[] = PROGRAM_ROWS;
	unsigned int i;
	char *rows;
	int fd;

	load("jitframe", "");
	fd = load_long_program(10);
	rows = strstr(read_file(LAYOUTS), region_of(fd).name);
	ASSERT_NE(rows, NULL);
	for (i = 0; i < ARRAY_SIZE(rules); i++) {
		rows = strchr(rows, '\n') + 1;
		EXPECT_EQ(strncmp(rows, "\t+0x00", 6), 0);
		EXPECT_EQ(strncmp(rows + strlen("\t+0x0000 "), rules[i], strlen(rules[i])), 0);
		EXPECT_EQ(rows[strlen("\t+0x0000 ") + strlen(rules[i])], '\n');
	}
}

#define PROGRAMS	300
#define FILTERS		50

/*
 * Read /proc/kallsyms 200 bytes at a time, and return its text.  When @trigger appears in the text,
 * close half of the sockets at @filters, and wait for their regions to go before reading on.
 */
static char *read_kallsyms_and_close(const char *trigger, const int *filters)
{
	const size_t room = 64 << 20;
	int fd = open("/proc/kallsyms", O_RDONLY), i;
	char *text = calloc(room, 1), *end = text;
	ssize_t got;

	must(text);
	while ((got = read(fd, end, 200)) > 0) {
		end += got;
		must(end < text + room - 200);
		if (!trigger || end < text + 300 || !contains(end - 300, trigger))
			continue;
		trigger = NULL;
		got = count_regions("bpf-classic") - FILTERS / 2;
		for (i = 0; i < FILTERS / 2; i++)
			close(filters[i]);
		must(eventually(PATIENCE, count_regions("bpf-classic") <= got));
	}
	must(!got && !trigger);
	return text;
}

/* Expect /proc/kallsyms to list each living symbol once, though filters die during the read. */
static void expect_all_listed(struct __test_metadata *_metadata, const char *trigger)
{
	const struct region *region;
	struct regions regions;
	int filters[FILTERS], i;
	char line[600], *text;

	load("jitframe", "");
	/*
	 * Wait for earlier tests' programs to be freed.  If one went during the read, the kernel
	 * itself would skip a symbol.
	 */
	ASSERT_TRUE(eventually(PATIENCE, !has_region("_long")));
	start_workload(workload_named(PROBE_WORKLOAD), &running[0]);
	for (i = 0; i < PROGRAMS; i++)
		ASSERT_GT(load_long_program(10 + i), 0);
	for (i = 0; i < FILTERS; i++)
		filters[i] = open_filtered_socket();

	text = strstr(read_kallsyms_and_close(trigger, filters), "\t[");
	EXPECT_EQ(count_of(text, "_long\t[bpf]\n"), PROGRAMS);
	EXPECT_EQ(count_of(text, " " PROBE_PAGE "\t[__builtin__kprobes]\n"), 1);
	regions = read_regions();
	for_each_region(region, regions) {
		snprintf(line, sizeof(line), "%lx t %s\t[bpf]\n", region->start, region->name);
		if (!strncmp(region->kind, "bpf-", 4))
			EXPECT_EQ(count_of(text, line), 1) TH_LOG("%s", region->name);
	}
}

CASE_OF(unhardened, kallsyms_keeps_the_kernels_symbols_while_filters_die)
{
	expect_all_listed(_metadata, "_long\t[bpf]");
}

CASE_OF(unhardened, kallsyms_keeps_the_filters_that_live_on)
{
	expect_all_listed(_metadata, "bpf_classic_filter");
}

CASE(regions_only_root_can_read)
{
	const char *const files[] = {
		REGIONS, LAYOUTS, STATS, HISTORY, BLOCKERS, STACKS, LINES, DISPUTES,
	};
	struct stat file;
	unsigned int i;

	load("jitframe", "");
	for (i = 0; i < ARRAY_SIZE(files); i++) {
		ASSERT_EQ(stat(files[i], &file), 0);
		EXPECT_EQ(file.st_mode & 07777, 0400);
		EXPECT_EQ(file.st_uid, 0);
	}
}

CASE(regions_hide_what_kallsyms_hides)
{
	const struct workload *probe = workload_named(PROBE_WORKLOAD);
	char *text;

	load("jitframe", "");
	load_long_program(10);
	install_seccomp_filter(0);
	start_workload(probe, &running[0]);
	swap_number(HARDEN, 0);
	EXPECT_FALSE(contains(read_file(REGIONS), HIDDEN));

	swap_number(HARDEN, 1);
	text = read_file(REGIONS);
	EXPECT_GT(count_of(text, " bpf-"), 1);
	EXPECT_EQ(count_of(text, HIDDEN "bpf-"), count_of(text, " bpf-"));
	EXPECT_FALSE(contains(text, HIDDEN "ftrace-") || contains(text, HIDDEN "kprobe-"));

	swap_number(HARDEN, 0);
	swap_number(KPTR_RESTRICT, 2);
	text = read_file(LAYOUTS);
	EXPECT_TRUE(contains(text, "copy=0000000000000000"));
	EXPECT_FALSE(has_an_address(text));

	stop_workload(probe, &running[0]);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(HISTORY), HIDDEN "kprobe-")));
	EXPECT_FALSE(has_an_address(read_file(HISTORY)));
}

TEST_HARNESS_MAIN
