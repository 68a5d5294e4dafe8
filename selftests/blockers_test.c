// SPDX-License-Identifier: GPL-2.0
/* jitframe doctor names the tasks that hold up a live patch, and no others. */
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/symbols.h"

static void read_sample(void)
{
	read_file(DEBUGFS "jitframe_sample");
}

static void end(pid_t pid)
{
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

#ifdef __x86_64__
CASE_OF(unhardened, doctor_names_a_task_stuck_in_unregistered_code)
{
	uint64_t frame;
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jitframe_sample", "layout=none sleep=600");
	pid = start_sleeper(read_sample, "sample_callback");
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_stalls("jf_patch_a"));
	EXPECT_EQ(atoi(read_proc(pid, "patch_state")), 0);

	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem livepatch task %d \\(blockers_test\\) holds up %s", pid,
			    "jf_patch_a at f[0-9a-f]{15}: .* code which nobody has registered$"));
	EXPECT_TRUE(printed("^ +cure +wake the task, or end it"));
	EXPECT_EQ(count_of(output, "problem"), 1);
	/* The sample's code starts at a page boundary, and its call returns to byte 21. */
	frame = strtoull(strstr(output, " at f") + 4, NULL, 16);
	EXPECT_EQ(frame % 4096, 21);

	/* The frame has no symbol to print instead of its address, which must still be hidden. */
	swap_number(KPTR_RESTRICT, 2);
	EXPECT_EQ(shell("cat " BLOCKERS), 0);
	EXPECT_TRUE(printed("^ *%d unregistered-code 0{16} - blockers_test$", pid));

	end(pid);
	EXPECT_TRUE(transition_ends("jf_patch_a"));
}
#else
/* arm64's livepatch follows frame records through any code, whether or not it is registered. */
CASE_OF(patching, doctor_passes_a_task_in_unregistered_code)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jitframe_sample", "layout=none sleep=600");
	pid = start_sleeper(read_sample, "sample_callback");
	EXPECT_EQ(jitframe("doctor"), 0);
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_ends("jf_patch_a"));
	end(pid);
}

static void sleep_over_a_bad_record(void)
{
	target("sleep-over-bad-record");
}

/* An ordinary walk just ends at a corrupt frame record, but livepatch's walk fails there. */
CASE_OF(patching, doctor_names_a_task_with_a_corrupt_frame_record)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	pid = start_sleeper(sleep_over_a_bad_record, "jft_sleep");
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_stalls("jf_patch_a"));
	EXPECT_EQ(atoi(read_proc(pid, "patch_state")), 0);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem livepatch task %d .* holds up jf_patch_a at ", pid));
	EXPECT_EQ(count_of(output, "problem"), 1);
	end(pid);
	EXPECT_TRUE(transition_ends("jf_patch_a"));
}
#endif

CASE_OF(patching, doctor_passes_a_task_in_registered_code)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jitframe_sample", "sleep=600");
	pid = start_sleeper(read_sample, "sample_callback");
	EXPECT_EQ(jitframe("doctor"), 0);
	EXPECT_TRUE(printed("^ok +livepatch no sleeping task would hold up a patch$"));
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_ends("jf_patch_a"));

	write_file(CAUTIOUS, "1");
	EXPECT_EQ(jitframe("doctor"), JUDGES_RELIABILITY);
	EXPECT_EQ(printed("task %d .* at sample_generated\\+0x15/0x1b: cautious mode", pid),
		  JUDGES_RELIABILITY);
	end(pid);
}

CASE_OF(patching, doctor_names_a_task_in_a_patched_function)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	pid = start_sleeper(sleep_in_outer, "jft_outer");
	load("jf_patch_a", "target=jft_outer");
	EXPECT_EQ(jitframe("--json doctor"), 1);
	EXPECT_TRUE(printed("\"pid\":%d,[^}]*\"patched-function\",[^}]*\"symbol\":\"jft_outer\\+",
			    pid));
	end(pid);
}

/* Expect doctor to name @pid, asleep under the BPF program @program, as the only blocker. */
static void expect_only_holder(struct __test_metadata *_metadata, pid_t pid, __u32 program)
{
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("jf_patch_a is being applied.* write 0 to /.*/jf_patch_a/enabled$"));
	EXPECT_TRUE(printed("^problem livepatch task %d .* up jf_patch_a at jft_outer\\+", pid));
	EXPECT_TRUE(printed(", under BPF program %u \\(on_exit\\) on " SLEEPER ": %s", program,
			    "the patch replaces that function\n +cure +it must return"));
	EXPECT_EQ(count_of(output, "problem"), 1);
}

CASE_OF(patching, doctor_names_the_patch_the_attachment_and_the_cure)
{
	struct programs fexit = attach_program("tracing", "on_exit", SLEEPER, 0);
	pid_t holder, switched;
	__u32 program;

	load("jitframe", "");
	program = region_of(program_fd(&fexit, "on_exit")).id;
	load("jf_target", "");
	load("jitframe_sample", "layout=none sleep=600");
	holder = start_sleeper(sleep_in_outer, "jft_outer");
	load("jf_patch_a", "target=jft_outer");
	ASSERT_TRUE(eventually(PATIENCE, atoi(read_proc(getpid(), "patch_state")) == 1));
	/*
	 * On x86-64 this task's stack is never reliable.  But the task inherits the patched state
	 * when it is forked, so doctor must not name it.
	 */
	switched = start_sleeper(read_sample, "sample_callback");
	ASSERT_TRUE(transition_stalls("jf_patch_a"));
	expect_only_holder(_metadata, holder, program);

	end(switched);
	unload("jitframe_sample");
	unload("jitframe");
	if (JUDGES_RELIABILITY && has_frame_pointers()) {
		/*
		 * With x86's frame pointers, the stock kernel loses jft_outer()'s frame, and so
		 * switches the task while the task is still inside that function.
		 */
		EXPECT_TRUE(transition_ends("jf_patch_a"));
		end(holder);
		return;
	}
	/*
	 * With ORC, the stock unwinder may stop at the trampoline, or guess its way past
	 * jft_outer().  On arm64 it finds jft_outer().
	 */
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("jf_patch_a is being applied"));
	EXPECT_TRUE(printed("task %d .* holds up jf_patch_a at .* BPF program %u .*\n +cure ",
			    holder, program));
	end(holder);
	EXPECT_TRUE(transition_ends("jf_patch_a"));
}

CASE_OF(patching, doctor_says_beforehand_who_would_hold_up_a_patch)
{
	const char *const asked[] = { "jf_patch_b.ko", "jft_outer" };
	unsigned int i;
	pid_t pid;

	load("jf_target", "");
	pid = start_sleeper(sleep_in_outer, "jft_outer");
	for (i = 0; i < 2 * ARRAY_SIZE(asked); i++) {
		if (i == ARRAY_SIZE(asked))
			load("jitframe", "");
		EXPECT_EQ(jitframe("doctor %s", asked[i % ARRAY_SIZE(asked)]), 1);
		EXPECT_TRUE(printed("task %d .* would hold up that patch at jft_outer\\+", pid));
	}
	EXPECT_EQ(jitframe("doctor jf_patch_a.ko"), 0);
	EXPECT_TRUE(printed("^ok +livepatch no sleeping task would hold up that patch$"));
	EXPECT_EQ(jitframe("doctor jf_target.ko"), 3);
	EXPECT_TRUE(printed("jf_target.ko isn't a live patch"));
	EXPECT_EQ(jitframe("doctor jft_missing"), 1);
	EXPECT_TRUE(printed("the kernel has no function 'jft_missing'"));

	/* Check doctor's prediction: the real patch must stall until the task has gone. */
	load("jf_patch_b", "");
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
	end(pid);
	EXPECT_TRUE(transition_ends("jf_patch_b"));
}

CASE_OF(patching, doctor_and_livepatch_agree_about_a_sched_function)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	pid = must_fork();
	if (!pid)
		_exit(sleep(1000));
	ASSERT_TRUE(eventually(PATIENCE, contains(read_proc(pid, "stack"), "nanosleep")));
	EXPECT_EQ(jitframe("doctor do_nanosleep"), 1);
	EXPECT_TRUE(printed("task %d .* would hold up that patch at do_nanosleep\\+", pid));
	load("jf_patch_a", "target=do_nanosleep");
	/* With this patch usleep() returns at once, so wait in poll() for livepatch's retries. */
	poll(NULL, 0, 2500);
	EXPECT_STREQ(read_proc(getpid(), "patch_state"), "1\n");
	EXPECT_STREQ(read_proc(pid, "patch_state"), "0\n");
	end(pid);
}

#ifdef __x86_64__
/*
 * A system call without arguments has several names, and a stack shows only one of them.  gcc keeps
 * the static function's name, __do_sys_pause, in the symbol table.  clang keeps only its aliases,
 * __x64_sys_pause and __ia32_sys_pause.
 */
CASE_OF(patching, doctor_knows_a_function_by_each_of_its_names)
{
	const char *const names[] = {
		SYSCALL("pause"),
		symbol_address("__do_sys_pause") ? "__do_sys_pause" : "__ia32_sys_pause",
	};
	unsigned int i;
	pid_t pid;

	load("jitframe", "");
	pid = must_fork();
	if (!pid)
		_exit(pause());
	ASSERT_TRUE(eventually(PATIENCE, contains(read_proc(pid, "stack"), "_sys_pause+")));
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(jitframe("doctor %s", names[i]), 1);
		EXPECT_TRUE(printed("task %d .* would hold up that patch at .*_sys_pause\\+", pid));
	}
	end(pid);
}
#endif

/* These must match modules/patch.h.  The patched system call sleeps if given SLEEP_POLICY. */
#define PATCHED		SYSCALL("sched_get_priority_min")
#define SLEEP_POLICY	4242

static void sleep_in_patched_syscall(void)
{
	sched_get_priority_min(SLEEP_POLICY);
}

CASE_OF(patching, doctor_names_a_task_in_an_earlier_patch_of_the_function)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jf_patch_a", "target=" PATCHED);
	ASSERT_TRUE(transition_ends("jf_patch_a"));
	pid = start_sleeper(sleep_in_patched_syscall, "patched_syscall");
	EXPECT_EQ(jitframe("doctor " PATCHED), 1);
	EXPECT_TRUE(printed("^problem .* task %d .* that patch at patched_syscall\\+", pid));
	EXPECT_EQ(jitframe("doctor jft_unrelated"), 0);
	EXPECT_TRUE(printed("^note .* task %d .* only if the new patch is cumulative$", pid));

	load("jf_patch_b", "target=" PATCHED);
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
	EXPECT_EQ(shell("cat " BLOCKERS), 0);
	EXPECT_TRUE(printed("^ *%d patched-function .* patched_syscall\\+", pid));
	end(pid);
	EXPECT_TRUE(transition_ends("jf_patch_b"));
}

TEST_HARNESS_MAIN
