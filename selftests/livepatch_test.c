// SPDX-License-Identifier: GPL-2.0
/* A live patch must wait for a task exactly while a patched function is on its stack. */
#include <sched.h>

#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define PATCHED		SYSCALL("sched_get_priority_min")
#define SLEEP_POLICY	4242

static void wake(pid_t pid)
{
	target("wake");
	reap(pid);
}

static void sleep_in_syscall(void)
{
	sched_get_priority_min(SLEEP_POLICY);
}

/* Return whether the kernel, without jitframe, marks a walk through a BPF trampoline reliable. */
static bool stock_trusts_trampolines(void)
{
	return has_frame_pointers() || symbol_address("bpf_has_frame_pointer");
}

/* Nothing wakes the kernel thread, so the transition completes only if its stack is reliable. */
CASE_OF(patching, livepatch_passes_a_thread_parked_under_fexit)
{
	struct programs fexit = attach_program("tracing", "on_exit", SLEEPER, 0);
	double start;

	load("jf_target", "");
	target("park");
	load("jf_patch_a", "target=jft_unrelated");
	if (!stock_trusts_trampolines()) {
		EXPECT_TRUE(transition_stalls("jf_patch_a"));
		load("jitframe", "cautious=1");
		EXPECT_TRUE(transition_stalls("jf_patch_a"));
		write_file(CAUTIOUS, "0");
	}
	load("jitframe", "");
	ASSERT_TRUE(transition_ends("jf_patch_a"));

	start = now();
	load("jf_patch_b", "target=jft_unrelated");
	ASSERT_TRUE(transition_ends("jf_patch_b"));
	printf("# a second patch took %.2f s\n", now() - start);
	close_programs(&fexit);
}

/*
 * Attach @program to the function in which jft_outer() sleeps, as a kretprobe if @return_probe is
 * set.  Expect the sleeper's stack to have @frames, and a patch of jft_outer() to wait for it.
 */
static void expect_wait_for_caller(struct __test_metadata *_metadata, const char *program,
				   int return_probe, const char *frames)
{
	struct programs hook;
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	hook = attach_program("tracing", program, SLEEPER, return_probe);
	pid = start_sleeper(sleep_in_outer, "jft_");
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"), frames));

	load("jf_patch_a", "target=jft_outer");
	EXPECT_TRUE(transition_stalls("jf_patch_a"));
	EXPECT_EQ(atoi(read_proc(pid, "patch_state")), 0);
	wake(pid);
	EXPECT_TRUE(transition_ends("jf_patch_a"));
	EXPECT_EQ(get_shared(&hook).runs, 1);
}

CASE_OF(patching, livepatch_waits_for_the_caller_of_a_function_with_fexit)
{
	expect_wait_for_caller(_metadata, "on_exit", 0,
			       "bpf_trampoline_* jft_outer run*~ target_write");
}

CASE_OF(patching, livepatch_waits_for_the_caller_of_a_function_with_a_kretprobe)
{
	expect_wait_for_caller(_metadata, "on_kprobe", 1, "jft_outer run*~ target_write");
}

static void sleep_in_lsm_program(void)
{
	target("catch");
	workload_named("sleepable")->run(NULL);
}

/*
 * The task sleeps in an LSM program, whose trampoline has yet to call the old bpf_lsm_task_prctl().
 * A patch of that function must wait, even if the trampoline was entered by a jump and so the
 * function has no return address on the stack.
 */
CASE_OF(patching, livepatch_waits_for_a_trampoline_that_will_call_the_function)
{
	struct programs program = attach_program("tracing", "may_sleep", NULL, 0);
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	target("ftrace-sleep bpf_copy_from_user");
	pid = start_sleeper(sleep_in_lsm_program, "jft_sleep");
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"),
				  "bpf_trampoline_* bpf_lsm_task_prctl security_task_prctl"));
	load("jf_patch_b", "target=jft_unrelated");
	EXPECT_TRUE(transition_ends("jf_patch_b"));

	load("jf_wrap", "targets=bpf_lsm_task_prctl");
	EXPECT_TRUE(transition_stalls("jf_wrap"));
	EXPECT_EQ(atoi(read_proc(pid, "patch_state")), 0);
	wake(pid);
	EXPECT_TRUE(transition_ends("jf_wrap"));
	close_programs(&program);
}

CASE_OF(patching, livepatch_shares_a_function_with_fexit)
{
	struct programs fexit;
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	fexit = attach_program("tracing", "on_exit", PATCHED, 0);
	load("jf_patch_a", "target=" PATCHED);
	ASSERT_TRUE(transition_ends("jf_patch_a"));

	/*
	 * Here the return address in the trampoline's frame is the first byte of the patch's
	 * function.
	 */
	pid = start_sleeper(sleep_in_syscall, "jft_");
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"),
				  "jft_sleep patched_syscall bpf_trampoline_* * " ENTRY));
	load("jf_patch_b", "target=jft_unrelated");
	EXPECT_TRUE(transition_ends("jf_patch_b"));
	EXPECT_TRUE(contains(read_proc(pid, "stack"), "jft_sleep"));
	unload("jf_patch_b");

	load("jf_patch_b", "target=" PATCHED);
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
	unload("jitframe");
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
	wake(pid);
	ASSERT_TRUE(transition_ends("jf_patch_b"));

	load("jitframe", "");
	pid = start_sleeper(sleep_in_syscall, "jft_");
	revert("jf_patch_b");
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
	wake(pid);
	ASSERT_TRUE(transition_ends("jf_patch_b"));

	pid = start_sleeper(sleep_in_syscall, "jft_");
	revert("jf_patch_a");
	EXPECT_TRUE(transition_stalls("jf_patch_a"));
	wake(pid);
	EXPECT_TRUE(transition_ends("jf_patch_a"));
	EXPECT_EQ(get_shared(&fexit).runs, 3);
}

TEST_HARNESS_MAIN
