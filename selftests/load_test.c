// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading jitframe: what it logs, when it refuses, and that it leaves nothing. */
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

CASE(module_logs_one_line)
{
	char *log;

	/* The kernel logs a line about the first module that taints it.  Let that be jf_target. */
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
	EXPECT_TRUE(read_stat("hits") || !STOCK_NEEDS_SYMBOLS);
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
		{ ESSENTIAL_SITE "r", ESSENTIAL_SITE "X" },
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

/*
 * jitframe learns through ftrace that code has been freed, and would keep stale regions if ftrace
 * stopped.  So the kernel must refuse kernel.ftrace_enabled=0 while jitframe is loaded.
 */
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

TEST_HARNESS_MAIN
