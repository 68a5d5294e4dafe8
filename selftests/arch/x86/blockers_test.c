// SPDX-License-Identifier: GPL-2.0
/* jitframe doctor names the tasks that hold up a live patch, and no others. */
#include <signal.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/regions.h"

static void read_sample(void)
{
	read_file(DEBUGFS "jitframe_sample");
}

static void end(pid_t pid)
{
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

CASE_OF(unhardened, doctor_names_a_task_stuck_in_unregistered_code)
{
	uint64_t frame;
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jitframe_sample", "layout=none sleep=600");
	pid = start_sleeper(read_sample, "sample_callback");
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(waits("jf_patch_a"));
	EXPECT_EQ(atoi(read_proc(pid, "patch_state")), 0);

	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem livepatch task %d \\(blockers_test\\) would hold up %s", pid,
			    "a patch at f[0-9a-f]{15}: .* code which nobody has registered$"));
	EXPECT_EQ(count_of(output, "problem"), 1);
	/* The sample's code starts a page, and its call ends at byte 21. */
	frame = strtoull(strstr(output, " at f") + 4, NULL, 16);
	EXPECT_EQ(frame % 4096, 21);

	/* That frame has no symbol to stand for it, and must still be hidden. */
	swap_number(KPTR_RESTRICT, 2);
	EXPECT_EQ(shell("cat " BLOCKERS), 0);
	EXPECT_TRUE(printed("^ *%d unregistered-code 0{16} - blockers_test$", pid));

	end(pid);
	EXPECT_TRUE(ends("jf_patch_a"));
}

CASE(doctor_passes_the_same_task_in_registered_code)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	load("jitframe_sample", "sleep=600");
	pid = start_sleeper(read_sample, "sample_callback");
	EXPECT_EQ(jitframe("doctor"), 0);
	EXPECT_TRUE(printed("^ok +livepatch no sleeping task would hold up a patch$"));
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(ends("jf_patch_a"));

	write_file(CAUTIOUS, "1");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("task %d .* at sample_generated\\+0x15/0x1b: cautious mode", pid));
	end(pid);
}

CASE(doctor_names_a_task_in_a_patched_function)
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

TEST_HARNESS_MAIN
