// SPDX-License-Identifier: GPL-2.0
/*
 * Tests whose effects last until the next boot.  They run in order of damage: first those that
 * cause warnings, then oopses, and last lockdown.
 */
#include <sys/wait.h>

#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/symbols.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define LOCKDOWN	"/sys/kernel/security/lockdown"
#define IN_HELPER	FTRACE_CALLER " bpf_copy_from_user bpf_prog_*_may_sleep bpf_trampoline_*"
#define IN_HOOK		"bpf_lsm_task_prctl~ security_task_prctl *sys_prctl *sys_prctl~"

FIXTURE(lasting) {};
FIXTURE_SETUP(lasting) {}
FIXTURE_TEARDOWN(lasting) {}

/*
 * This is here because the kernel warns when a failed allocation keeps it from disarming a kprobe,
 * or from checking its fprobes.
 */
CASE_OF(lasting, each_allocation_fails_at_rmmod)
{
	bool injected = true;
	unsigned int skip;

	for (skip = 0; injected; skip++) {
		load("jitframe", "");
		fail_rmmod_allocations(skip, 1);
		unload("jitframe");
		injected = stop_failing_allocations();
		ASSERT_TRUE(nothing_is_left());
	}
	EXPECT_GT(skip, 2);
	unload("jf_faults");
}

/*
 * jf_target walks random stacks that are full of addresses in regions, and of pointers into the
 * stacks themselves.  Every walk must end.
 */
CASE_OF(lasting, corrupt_stacks_end_their_walks)
{
	const char *const names[] = { "fexit_on_program", "socket_filter", PROBE_WORKLOAD };
	struct running running[ARRAY_SIZE(names)];
	const struct region *region;
	struct regions regions;
	unsigned int i;

	load("jitframe", "");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		start_workload(workload_named(names[i]), &running[i]);
	regions = read_regions();
	log_mark();
	for_each_region(region, regions)
		EXPECT_EQ(try_write("/dev/jf_target", "corrupt %lx", region->start), 0);
	EXPECT_EQ(count_of(log_since_mark(), "jf_target: dumped"), regions.count);
	/*
	 * JUDGES_RELIABILITY is false on arm64.  There jitframe reads only registers, and leaves
	 * reading the stack to the kernel, so a corrupt stack doesn't raise miss_bad_stack.
	 */
	if (JUDGES_RELIABILITY)
		EXPECT_GT(read_stat("miss_bad_stack"), 100);
	EXPECT_GT(read_stat("hits"), 100);
	stop_tracers();
}

CASE_OF(lasting, corrupt_stacks_in_compiled_code_do_too)
{
	load("jitframe", "");
	EXPECT_EQ(try_write("/dev/jf_target", "corrupt %lx", symbol_address(PROBED)), 0);
	if (has_frame_pointers())
		EXPECT_GT(read_stat("compiled_mended"), 10);
}

/* Call @action in a child process, which must be killed by an oops, and return the kernel's log. */
static char *die_in(void (*action)(void))
{
	int status;
	pid_t pid;

	write_file("/proc/sys/kernel/panic_on_oops", "0");
	log_mark();
	pid = must_fork();
	if (!pid) {
		target("catch");
		action();
		_exit(0);
	}
	must(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status));
	return log_since_mark();
}

/* Without ORC, the stock kernel's dump goes from the leaf straight to the caller's caller. */
CASE_OF(lasting, a_warning_in_a_leaf_has_its_caller)
{
	load("jitframe", "");
	load("jf_target", "");
	log_mark();
	target("warn-in-leaf");
	EXPECT_TRUE(expect_frames(log_since_mark(), "jft_trap_in_leaf run*~ target_write"));
}

static void run_into_bug(void)
{
	target("bug-in-leaf");
}

CASE_OF(lasting, a_bug_in_a_leaf_has_its_caller)
{
	load("jitframe", "");
	load("jf_target", "");
	EXPECT_TRUE(expect_frames(die_in(run_into_bug), "jft_trap_in_leaf run*~ target_write"));
}

static void run_sleepable(void)
{
	workload_named("sleepable")->run(NULL);
}

CASE_OF(lasting, an_oops_under_bpf_has_its_whole_trace)
{
	attach_program("tracing", "may_sleep", NULL, 0);
	load("jitframe", "");
	load("jf_target", "");
	target("ftrace-oops bpf_copy_from_user");
	EXPECT_TRUE(expect_frames(die_in(run_sleepable), IN_HELPER " " IN_HOOK " " ENTRY));
}

/* The handler oopses and never returns, so its CPU skips all kprobes from then on. */
CASE_OF(lasting, an_oops_in_a_kprobes_handler_doubts_no_caller)
{
	attach_program("tracing", "counts", PROBED_SYSCALL, 0);
	load("jitframe", "");
	load("jf_target", "");
	target("kprobe-oops %lx", symbol_address(PROBED));
	EXPECT_TRUE(expect_frames(die_in(call_getpgid), IN_KPROBE_UNDER_FEXIT));
}

CASE_OF(lasting, lockdown_hides_addresses)
{
	char *text;

	load("jitframe", "");
	open_filtered_socket();
	write_file(LOCKDOWN, "integrity");
	EXPECT_TRUE(has_an_address(read_file(REGIONS)));
	write_file(LOCKDOWN, "confidentiality");
	text = read_file(LAYOUTS);
	EXPECT_TRUE(contains(text, "0000000000000000-0000000000000000 bpf-classic"));
	EXPECT_FALSE(has_an_address(text));
	EXPECT_EQ(read_stat("hook_live"), 1);
}

TEST_HARNESS_MAIN
