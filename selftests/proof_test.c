// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe's checks of itself: the self-test that it runs during module init, and the audits that
 * later compare its regions (the ranges of generated code that it has registered) with the kernel's
 * own lists.
 *
 * jitframe learns of the birth (creation) and death (freeing) of code at sites, which are kernel
 * functions that it traces.  Most cases hide a site or a symbol from jitframe, and expect it to
 * notice, and to fix the damage or turn off the affected feature.
 */
#include "lib/command.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

/* The two halves of a line in the kernel log: the feature that was turned off, and the reason. */
#define PROGRAMS_ARE_OFF "bpf-prog is off, so jitframe can't unwind BPF programs: "
#define FREE_WAS_MISSED	 "load-time self-test freed code, but no call of " UNCALLED_SITE "()"

static unsigned int count_features_off(void)
{
	return count_of(read_file(FEATURES), " off ");
}

CASE(load_proves_what_it_can_make_and_leaves_no_trace)
{
	load("jitframe", "");
	EXPECT_FALSE(contains(read_file(HISTORY), "kprobe_at_"));
	EXPECT_TRUE(feature_is("bpf-classic", "proven"));
#ifdef __x86_64__
	EXPECT_TRUE(feature_is("ftrace-trampoline", "proven"));
	EXPECT_TRUE(feature_is("kprobe-buffer", "proven"));
#else
	EXPECT_TRUE(feature_is("traces", "proven"));
#endif
	EXPECT_TRUE(feature_is("kprobe-slot", "proven"));
	EXPECT_TRUE(feature_is("bpf-trampoline", "on"));
	EXPECT_EQ(count_features_off(), 0);
	EXPECT_EQ(count_regions("kprobe-slot") + count_regions("kprobe-buffer"), 0);
	EXPECT_EQ(count_faults_noticed(), 0);
	jitframe("doctor");
	EXPECT_TRUE(printed("^ok +features +the load-time self-test passed for bpf-classic "));
}

/*
 * While the function tracer is on jitframe's own test function and kprobes are disarmed, the
 * self-test can't run its ftrace trampoline or its kprobe.  Those features must then be shown as
 * "on": neither "proven" nor "off".
 */
CASE(load_turns_nothing_off_that_it_could_not_run)
{
	start_tracer("function", PROBED_SYSCALL " *:mod:jitframe");
	write_file(KPROBES_ENABLED, "0");
	load("jitframe", "");
	EXPECT_EQ(count_features_off(), 0);
#ifdef __x86_64__
	EXPECT_TRUE(feature_is("ftrace-trampoline", "on"));
#endif
	EXPECT_TRUE(feature_is("kprobe-slot", "on"));
}

CASE(load_turns_off_a_kind_whose_deaths_it_does_not_see)
{
	int program;

	log_mark();
	ASSERT_EQ(load_without_site("bpf_jit_free"), 0);
	EXPECT_TRUE(contains(log_since_mark(), PROGRAMS_ARE_OFF FREE_WAS_MISSED));
	program = load_long_program(10);
	EXPECT_EQ(count_regions("bpf-prog") + count_regions("bpf-classic"), 0);
	EXPECT_TRUE(feature_is("kprobe-slot", "proven"));
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem features +bpf-prog is off, .*" UNCALLED_SITE));
	EXPECT_EQ(jitframe("--json stats"), 0);
	EXPECT_TRUE(printed("\"features_off\":\\[\"bpf-prog\",\"bpf-classic\""));
	close(program);
}

CASE(a_missing_symbol_costs_one_feature)
{
	int older = open_filtered_socket(), younger;

	log_mark();
	ASSERT_EQ(load_altered((const char *[]){ "pack_mutex", "pack_muteX", NULL }), 0);
	EXPECT_TRUE(contains(log_since_mark(),
			     "scan-filters is off, so jitframe can't unwind classic filters from"));
	EXPECT_EQ(count_features_off(), 1);
	EXPECT_EQ(count_regions("bpf-classic"), 0);
	younger = open_filtered_socket();
	EXPECT_EQ(count_regions("bpf-classic"), 1);
	EXPECT_TRUE(unwinds_through_bpf());
	jitframe("doctor");
	EXPECT_TRUE(printed("^note +features +scan-filters is off, .*lacks the symbol pack_muteX"));
	close(older);
	close(younger);
}

/*
 * Some kernels give struct_ops trampolines no symbol, so jitframe must find them through their
 * maps.  Imitate such a kernel by hiding bpf_lock, which turns off the scan of BPF's symbols, and
 * expect the same number of regions as with that scan.
 */
CASE(struct_ops_are_found_in_their_maps)
{
	const struct workload *workload = workload_named("struct_ops");
	unsigned int members;
	struct running r;

	start_workload(workload, &r);
	load("jitframe", "");
	members = count_regions("bpf-struct-ops");
	unload("jitframe");
	ASSERT_EQ(load_altered((const char *[]){ "bpf_lock", "bpf_locX", NULL }), 0);
	EXPECT_GT(members, 1);
	EXPECT_EQ(count_regions("bpf-struct-ops"), members);
	jitframe("doctor");
	EXPECT_TRUE(printed("^ok +regions +all [0-9]+ are exact"));
	stop_workload(workload, &r);
}

/*
 * Load jitframe and a BPF program, stop jitframe from seeing BPF code being freed, and then close
 * the program.  Returns the program's region, which stays registered although its code is freed.
 */
static struct region miss_a_death(void)
{
	struct region region;
	int program;

	load("jitframe", "");
	program = load_long_program(100);
	region = region_of(program);
	detach_from_sites("%s", bpf_death_sites());
	log_mark();
	close(program);
	return region;
}

CASE(a_birth_on_a_living_region_turns_its_kind_off)
{
	miss_a_death();
	/*
	 * Keep loading and closing programs.  jitframe misses each free, so before long a new
	 * program is placed at an address that still has a stale region.
	 */
	ASSERT_TRUE(eventually(PATIENCE,
			       (close(load_long_program(100)), read_stat("missed_deaths"))));
	EXPECT_TRUE(eventually(PATIENCE, !count_regions("bpf-prog")));
	EXPECT_EQ(count_of(log_since_mark(),
			   "unwind BPF programs: the freeing of code went unreported (new code"),
		  1);
	EXPECT_EQ(read_stat("refused"), 0);
}

CASE(an_audit_finds_a_region_whose_memory_is_free)
{
	struct region stale = miss_a_death();

	EXPECT_NE(region_at(read_regions(), stale.start), NULL);
	EXPECT_TRUE(eventually(PATIENCE, feature_is("bpf-prog", "off")));
	EXPECT_EQ(region_at(read_regions(), stale.start), NULL);
	EXPECT_TRUE(contains(log_since_mark(), "went unreported (its region's memory is free)"));
}

CASE(an_audit_fixes_a_missed_birth_and_a_region_that_stays_pending)
{
	struct programs fexit;
	const char *log;
	int filtered;

	load("jitframe", "");
	detach_from_sites("bpf_prog_fill_jited_linfo %s", finalizing_site());
	log_mark();
	filtered = open_filtered_socket();
	fexit = attach_anywhere("on_exit");
	EXPECT_STREQ(youngest_region("bpf-trampoline").layout, "unknown");
	/*
	 * An audit counts no missed filter if BPF code is freed while it runs.  So let the kernel
	 * first free the programs with which libbpf has just probed it.
	 */
	sleep(2);
	EXPECT_TRUE(feature_is("bpf-classic", "on"));
	EXPECT_STREQ(youngest_region("bpf-classic").layout, "exact");

	EXPECT_EQ(read_stat("missed_births"), 1);
	EXPECT_EQ(read_stat("stuck_pending"), 1);
	log = log_since_mark();
	EXPECT_TRUE(contains(log, "an audit added 1 missing bpf-classic regions"));
	EXPECT_STREQ(youngest_region("bpf-trampoline").layout, "exact");
	EXPECT_EQ(count_of(log, "jitframe: bpf-"), 2);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem features +bpf-classic: new code went unreported"));
	EXPECT_TRUE(printed("^problem features +bpf-trampoline: a trampoline had no unwind rows"));
	close_programs(&fexit);
	close(filtered);
}

/*
 * The kernel frees a closed filter in several steps.  An audit that runs between them can find code
 * that has no region any more, and other code may then reuse the address.  jitframe must not count
 * such a filter as code whose creation it missed.  Each read of FEATURES runs an audit.
 */
CASE(an_audit_does_not_count_a_dying_filter_as_a_missed_birth)
{
	int filters[500], programs[8];
	unsigned int i, before;

	load("jitframe", "");
	before = count_regions("bpf-classic");
	for (i = 0; i < ARRAY_SIZE(filters); i++)
		filters[i] = open_filtered_socket();
	while (i--) {
		close(filters[i]);
		if (i % 5 == 0)
			read_file(FEATURES);
	}
	ASSERT_TRUE(eventually(PATIENCE, count_regions("bpf-classic") <= before));
	for (i = 0; i < ARRAY_SIZE(programs); i++)
		programs[i] = load_long_program(2000);

	read_file(FEATURES);
	EXPECT_EQ(count_faults_noticed(), 0);
	for (i = 0; i < ARRAY_SIZE(programs); i++)
		EXPECT_EQ(close(programs[i]), 0);
}

TEST_HARNESS_MAIN
