// SPDX-License-Identifier: GPL-2.0
/*
 * After an internal error, ftrace shuts itself down and can no longer remove its calls to jitframe.
 * These cases cause that before and during insmod and rmmod, and check that the kernel survives.
 * ftrace stays dead until the next boot, so each case needs a boot of its own: choose one with -t.
 */
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/api.h"
#include "lib/command.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/regions.h"
#include "lib/tracers.h"

/* This fixture has no teardown, because nothing can be restored once ftrace is dead. */
FIXTURE(last) {};
FIXTURE_SETUP(last) {}
FIXTURE_TEARDOWN(last) {}

/* Read two files that go through the functions that jitframe hooks, and through ftrace's lists. */
static bool kernel_still_works(void)
{
	return contains(read_file("/proc/kallsyms"), SYSCALL_ENTRY) &&
	       contains(read_file("/proc/self/stack"), SYSCALL_ENTRY);
}

/* A child that never exits must not keep the test's output open, or the runner would wait. */
static int close_stdio(void)
{
	return close(STDIN_FILENO) || close(STDOUT_FILENO) || close(STDERR_FILENO);
}

/* Return whether the insmod or rmmod in @pid has logged that it waits until reboot, and does. */
static bool waits_until_reboot(pid_t pid)
{
	return eventually(PATIENCE, waitpid(pid, NULL, WNOHANG) ||
			  contains(read_proc(pid, "stat"), ") I ")) &&
	       contains(log_since_mark(), "waiting until reboot") && is_loaded("jitframe");
}

CASE_OF(last, before_rmmod)
{
	struct jfa_step step = { .exact = 1 };
	struct jfa_call call;

	open_api();
	call = valid(0);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	ASSERT_EQ(cfa_at(0), 8);
	load("jf_faults", "kill_at=now");

	EXPECT_EQ(cfa_at(0), -1);
	step.ip = arena;
	EXPECT_EQ(api(JFA_STEP, &step), ENOENT);
	EXPECT_EQ(read_regions().count, 0);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem hook .*ftrace has shut itself down"));

	log_mark();
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
	close_api();
	unload("jf_api");
	EXPECT_EQ(syscall(SYS_delete_module, "jitframe", 0), -1);
	EXPECT_EQ(errno, EWOULDBLOCK);
	EXPECT_TRUE(contains(log_since_mark(), "jitframe: ftrace has shut itself down"));
	EXPECT_TRUE(kernel_still_works());
}

CASE_OF(last, during_rmmod)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_faults", "kill_at=debugfs_remove");
	log_mark();
	pid = must_fork();
	if (!pid)
		_exit(close_stdio() || syscall(SYS_delete_module, "jitframe", 0));
	EXPECT_TRUE(waits_until_reboot(pid));
	EXPECT_TRUE(kernel_still_works());
}

CASE_OF(last, before_insmod)
{
	load("jf_faults", "kill_at=now");
	log_mark();
	EXPECT_EQ(try_load("jitframe", ""), -ENODEV);
	EXPECT_TRUE(contains(log_since_mark(), "jitframe: ftrace has shut itself down"));
	EXPECT_TRUE(kernel_still_works());
}

/*
 * Kill ftrace in the middle of module init.  On x86, ftrace calls perf_event_ksymbol() once it has
 * made jitframe's trampoline.  On arm64, the load-time self-test calls bpf_prog_select_runtime().
 */
CASE_OF(last, during_insmod)
{
	pid_t pid;

#ifdef __x86_64__
	load("jf_faults", "kill_at=perf_event_ksymbol");
#else
	load("jf_faults", "kill_at=bpf_prog_select_runtime");
#endif
	log_mark();
	pid = must_fork();
	if (!pid)
		_exit(close_stdio() || try_load("jitframe", ""));
	EXPECT_TRUE(waits_until_reboot(pid));
	EXPECT_TRUE(kernel_still_works());
}

TEST_HARNESS_MAIN
