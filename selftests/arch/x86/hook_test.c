// SPDX-License-Identifier: GPL-2.0
/*
 * The ways in which jitframe hooks x86-64's unwinder (hook=auto, kprobe and ftrace), and failures
 * that can happen only on this CPU.  A gate is an ftrace trampoline of jitframe's own, which takes
 * the place of its kprobe while kprobes are disarmed.
 */
#include "lib/command.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

static bool is_kprobe_alone(void)
{
	return read_stat("hook_kprobe") && !read_stat("hook_ftrace");
}

CASE(hook_kprobe_stays_beside_another_and_is_exact_in_its_handler)
{
	char *trace;

	load("jf_target", "");
	load("jitframe", "");
	EXPECT_TRUE(contains(read_file(DEBUGFS "kprobes/list"), "unwind_next_frame"));
	EXPECT_FALSE(contains(read_file(TRACEFS "enabled_functions"), "register_kprobe"));

	target("kprobe %lx", symbol_address("skb_get_poff"));
	trace = catch_trace(send_through_filter);
	EXPECT_TRUE(expect_frames(trace, IN_FILTERS_KPROBE));
	EXPECT_TRUE(is_kprobe_alone());
	EXPECT_GT(read_stat("kprobe_rescued"), 0);
	EXPECT_EQ(read_stat("kprobe_skipped"), 0);
}

/*
 * Return whether jitframe's gate is on the unwinder.  This asks ftrace, because reading stats would
 * itself make jitframe finish changing hooks.
 */
static bool has_gate(void)
{
	const char *line = strstr(read_file(TRACEFS "enabled_functions"), "unwind_next_frame");

	return line && memmem(line, strcspn(line, "\n"), "jf_step_gate", strlen("jf_step_gate"));
}

CASE(hook_ftrace_is_the_fallback_while_kprobes_are_disarmed)
{
	load("jitframe", "");
	EXPECT_FALSE(has_gate());
	write_file(KPROBES_ENABLED, "0");
	EXPECT_TRUE(eventually(PATIENCE, has_gate()));
	EXPECT_EQ(read_stat("hook_live"), 1);
	EXPECT_TRUE(unwinds_through_bpf());

	unload("jitframe");
	load("jitframe", "");
	EXPECT_TRUE(has_gate());
	write_file(KPROBES_ENABLED, "1");
	EXPECT_TRUE(is_kprobe_alone());
	EXPECT_TRUE(unwinds_through_bpf());
}

/* If jitframe can't intercept writes to kprobes/enabled, it must not depend on its kprobe. */
CASE(hook_ftrace_is_used_if_the_handler_of_kprobes_enabled_is_unknown)
{
	const char *const changes[] = {
		"write_enabled_file_bool", "no_such_function",
		"kprobes_enabled_set", "no_such_function",
		NULL,
	};

	ASSERT_EQ(load_altered(changes), 0);
	EXPECT_TRUE(has_gate());
	EXPECT_EQ(read_stat("hook_kprobe"), 0);
	write_file(KPROBES_ENABLED, "0");
	EXPECT_TRUE(has_gate());
	EXPECT_TRUE(unwinds_through_bpf());
}

CASE(hook_stats_say_when_the_kprobe_alone_is_disarmed)
{
	long hits;

	load("jitframe", "hook=kprobe");
	write_file(KPROBES_ENABLED, "0");
	EXPECT_EQ(read_stat("hook_live"), 0);
	hits = read_stat("hits");
	EXPECT_EQ(unwinds_through_bpf(), stock_knows_programs());
	EXPECT_EQ(read_stat("hits"), hits);

	write_file(KPROBES_ENABLED, "1");
	EXPECT_EQ(read_stat("hook_live"), 1);
	EXPECT_TRUE(unwinds_through_bpf());
}

CASE(load_is_refused_if_the_unwinder_ignores_the_hook)
{
	log_mark();
	ASSERT_EQ(load_without_site("unwind_next_frame"), -EOPNOTSUPP);
	EXPECT_TRUE(contains(log_since_mark(), "didn't fix this kernel's stack traces"));
	EXPECT_TRUE(nothing_is_left());
}

CASE(a_module_on_a_living_region_turns_its_kind_off)
{
	load("jf_target", "");
	load("jitframe", "");
	/*
	 * The idle tracers' trampolines fill the small gaps in the modules' area.  jitframe misses
	 * their freeing, which leaves a gap large enough for jf_faults to be loaded into.
	 */
	target("idle-tracers on");
	detach_from_sites("perf_event_ksymbol perf_event_text_poke");
	target("idle-tracers off");
	EXPECT_EQ(read_stat("missed_deaths"), 0);
	load("jf_faults", "");
	EXPECT_GT(read_stat("missed_deaths"), 0);
	EXPECT_TRUE(eventually(PATIENCE, !count_regions("ftrace-trampoline")));
}

/*
 * Trampolines are freed after rmmod has stopped tracing jitframe's sites, and a module is loaded in
 * their place.  jitframe must not report that as a missed death.
 */
CASE(a_death_during_rmmod_is_no_fault)
{
	pid_t rmmod;

	load("jf_faults", "pauses=1");
	load("jf_target", "");
	load("jitframe", "");
	target("idle-tracers on");
	log_mark();
	rmmod = start_paused_rmmod();
	target("idle-tracers off");
	load("jf_leaves", "");
	finish_rmmod(rmmod);
	EXPECT_FALSE(contains(log_since_mark(), "went unreported"));
}

CASE(doctor_sees_a_dead_hook)
{
	load("jitframe", "hook=kprobe");
	EXPECT_EQ(jitframe("doctor"), 0);
	EXPECT_TRUE(printed("^ok +hook +the unwinder is hooked, through the kprobe$"));
	EXPECT_TRUE(printed("^ok +regions +all [0-9]+ are exact$"));
	write_file(KPROBES_ENABLED, "0");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem hook +the unwinder isn't hooked: kprobes are disarmed"));
}

TEST_HARNESS_MAIN
