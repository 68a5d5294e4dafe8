// SPDX-License-Identifier: GPL-2.0
/* Loading, unloading, and the hook types. */
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

CASE(module_logs_one_line)
{
	char *log;

	/* The kernel remarks on the first module that taints it. */
	load("jf_target", "");
	log_mark();
	load("jitframe", "");
	log = log_since_mark();
	EXPECT_EQ(count_of(log, ";jitframe: "), 1);
	EXPECT_TRUE(contains(log, "jitframe: loaded: "));
}

CASE(module_unloading_restores_the_kernel)
{
	bool stock = unwinds_through_bpf();

	EXPECT_EQ(stock, stock_knows_programs());
	load("jitframe", "");
	install_seccomp_filter(0);
	EXPECT_TRUE(unwinds_through_bpf());
	EXPECT_GT(read_stat("hits"), 0);
	EXPECT_FALSE(nothing_is_left());
	unload("jitframe");
	EXPECT_TRUE(nothing_is_left());
	EXPECT_EQ(unwinds_through_bpf(), stock);
}

CASE(module_names_a_missing_symbol_that_it_cannot_do_without)
{
	static const char *const missing[][3] = {
		{ "kallsyms_on_each_match_symbol", "kallsyms_on_each_match_symboX" },
		{ "ftrace_disabled", "ftrace_disableX" },
		{ "unwind_get_return_address_ptr", "unwind_get_return_address_ptX" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(missing); i++) {
		log_mark();
		EXPECT_EQ(load_altered(missing[i]), -ENOENT);
		EXPECT_TRUE(contains(log_since_mark(), missing[i][1]));
		EXPECT_TRUE(nothing_is_left());
	}
}

CASE(module_refuses_a_bad_parameter)
{
	log_mark();
	EXPECT_EQ(try_load("jitframe", "hook=magic"), -EINVAL);
	EXPECT_TRUE(contains(log_since_mark(), "hook= takes auto, kprobe or ftrace"));
	EXPECT_TRUE(nothing_is_left());
}

/* Deaths must never go unseen, so ftrace can't be off while we are on. */
CASE(module_keeps_ftrace_on)
{
	load("jitframe", "");
	EXPECT_LT(try_write(FTRACE_ENABLED, "0"), 0);
	EXPECT_TRUE(unwinds_through_bpf());
}

CASE(module_is_refused_with_ftrace_off)
{
	if (!turn_ftrace_off())
		SKIP(return, "the kernel doesn't let ftrace be turned off");
	log_mark();
	EXPECT_EQ(try_load("jitframe", ""), -EBUSY);
	EXPECT_TRUE(contains(log_since_mark(), "kernel.ftrace_enabled"));
	EXPECT_TRUE(nothing_is_left());
}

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

/* Reading stats would hurry the switch. */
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

TEST_HARNESS_MAIN
