// SPDX-License-Identifier: GPL-2.0
/* What the module proves at load, and what it notices later. */
#include "lib/command.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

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
	EXPECT_TRUE(contains(log_since_mark(), "bpf-prog is off, so BPF programs stay unknown: "
					       UNCALLED_SITE " didn't report a death"));
	program = load_long_program(10);
	EXPECT_EQ(count_regions("bpf-prog") + count_regions("bpf-classic"), 0);
	EXPECT_TRUE(feature_is("kprobe-slot", "proven"));
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem features +bpf-prog is off, .*" UNCALLED_SITE));
	close(program);
}

CASE(a_missing_symbol_costs_one_feature)
{
	int older = open_filtered_socket(), younger;

	log_mark();
	ASSERT_EQ(load_altered((const char *[]){ "pack_mutex", "pack_muteX", NULL }), 0);
	EXPECT_TRUE(contains(log_since_mark(), "scan-filters is off, so classic filters that are"));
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

/* As on the kernels that give them no symbol. */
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

/* Returns a region that has outlived its program. */
static struct region miss_a_death(void)
{
	struct region region;
	int program;

	load("jitframe", "");
	program = load_long_program(100);
	region = region_of(program);
	detach_from_sites(BPF_DEATHS);
	log_mark();
	close(program);
	return region;
}

CASE(a_birth_on_a_living_region_turns_its_kind_off)
{
	miss_a_death();
	/* Each of these dies unseen too, so that one soon takes another's place. */
	ASSERT_TRUE(eventually(PATIENCE,
			       (close(load_long_program(100)), read_stat("missed_deaths"))));
	EXPECT_TRUE(eventually(PATIENCE, !count_regions("bpf-prog")));
	EXPECT_EQ(count_of(log_since_mark(), "programs stay unknown: a death went unseen, for new"),
		  1);
	EXPECT_EQ(read_stat("refused"), 0);
}

CASE(an_audit_finds_a_region_whose_memory_is_free)
{
	struct region stale = miss_a_death();

	EXPECT_NE(region_at(read_regions(), stale.start), NULL);
	EXPECT_TRUE(eventually(PATIENCE, feature_is("bpf-prog", "off")));
	EXPECT_EQ(region_at(read_regions(), stale.start), NULL);
	EXPECT_TRUE(contains(log_since_mark(), "the kernel has freed a living region's memory"));
}

CASE(an_audit_mends_a_missed_birth_and_a_region_that_stays_pending)
{
	struct programs fexit;
	int filtered;

	load("jitframe", "");
	detach_from_sites("bpf_prog_fill_jited_linfo %s", finalizing_site());
	log_mark();
	filtered = open_filtered_socket();
	fexit = attach_program("tracing", "on_exit", PROBED, 0);
	EXPECT_STREQ(youngest_region("bpf-trampoline").layout, "unknown");
	EXPECT_TRUE(feature_is("bpf-classic", "proven"));
	EXPECT_STREQ(youngest_region("bpf-classic").layout, "exact");

	ASSERT_TRUE(eventually(PATIENCE, read_stat("stuck_pending") && read_stat("missed_births")));
	EXPECT_STREQ(youngest_region("bpf-trampoline").layout, "exact");
	EXPECT_EQ(count_of(log_since_mark(), "jitframe: bpf-"), 2);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem features +bpf-classic: a birth went unseen"));
	EXPECT_TRUE(printed("^problem features +bpf-trampoline: a region stayed pending"));
	close_programs(&fexit);
	close(filtered);
}

/* An audit finds filters whose deaths are under way, and then other code takes their place. */
CASE(an_audit_takes_no_dying_filter_for_a_missed_birth)
{
	int filters[500], programs[8];
	unsigned int i, before;
	double end;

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

	/* The module waits five seconds for a site to tell of what an audit has found. */
	for (end = now() + 6; now() < end; sleep(1))
		read_file(FEATURES);
	EXPECT_EQ(count_faults_noticed(), 0);
	for (i = 0; i < ARRAY_SIZE(programs); i++)
		EXPECT_EQ(close(programs[i]), 0);
}

TEST_HARNESS_MAIN
