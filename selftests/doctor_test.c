// SPDX-License-Identifier: GPL-2.0
/* "jitframe doctor" reports each problem that is there, and none on a healthy system. */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/api.h"
#include "lib/command.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/regions.h"
#include "lib/tracers.h"

CASE(doctor_judges_the_kernel_before_the_load)
{
	EXPECT_EQ(jitframe("doctor"), 4);
	EXPECT_TRUE(printed("^ok +kernel +Linux .* is suitable$"));
}

CASE(doctor_objects_with_ftrace_off)
{
	if (!turn_ftrace_off())
		SKIP(return, "the kernel doesn't let ftrace be turned off");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem kernel +ftrace is off: run 'sysctl"));
}

CASE(doctor_says_why_a_region_is_not_exact)
{
	struct jfa_call call;

	open_api();
	call = WITH_CODE(SKIP_ONE PUSH SPIN);
	snprintf(call.name, sizeof(call.name), "two\nstacks");
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem regions +%s is partly unknown from \\+%#zx: %s",
			    "the stack layout of two\\\\012stacks", sizeof(SKIP_ONE PUSH) - 1,
			    "two paths reach that offset with different stack layouts$"));
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
}

CASE(doctor_tells_wrong_rows_from_right_ones)
{
	load("jitframe", "");
	load("jitframe_sample", "layout=explicit");
	EXPECT_EQ(jitframe("doctor"), 0);
	unload("jitframe_sample");

	load("jitframe_sample", "layout=wrong");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem regions +jitframe_sample gave sample_generated %s",
			    "wrong unwind rows"));
	EXPECT_TRUE(contains(output, INSN_SIZE == 1 ?
			     "at +0x9 they say cfa=sp+32, but the code has cfa=sp+40\n" :
			     "at +0x0 they say ra=x9, but the code has ra=x30\n"));
	EXPECT_FALSE(contains(output, "are exact"));
}

static void sleep_long(void)
{
	sleep(1000);
}

/* Start a process that does @action, and wait until /proc/PID/stack shows it in @function. */
static pid_t start_in(void (*action)(void), const char *function)
{
	pid_t pid = must_fork();

	if (!pid) {
		action();
		_exit(0);
	}
	must(eventually(PATIENCE, contains(read_proc(pid, "stack"), function)));
	return pid;
}

static void end(pid_t pid)
{
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

/* /proc/PID/stack omits __sched functions, but livepatch sees them, and so must doctor. */
CASE(doctor_names_a_task_in_a_sched_function)
{
	pid_t napper, waiter;

	load("jitframe", "");
	load("jf_target", "");
	napper = start_in(sleep_long, "nanosleep");
	waiter = start_sleeper(sleep_in_outer, "jft_outer");
	EXPECT_EQ(jitframe("doctor do_nanosleep schedule_timeout"), 1);
	EXPECT_TRUE(printed("^problem livepatch task %d .* patch at do_nanosleep\\+", napper));
	EXPECT_TRUE(printed("^problem livepatch task %d .* patch at schedule_timeout\\+", waiter));
	EXPECT_FALSE(contains(output, "no sleeping task"));
	end(napper);
	end(waiter);
}

CASE(stacks_gives_each_frame_and_hides_its_address)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	pid = start_sleeper(sleep_in_outer, "jft_outer");
	swap_number(HARDEN, 0);
	EXPECT_EQ(shell("cat " STACKS), 0);
	EXPECT_TRUE(printed("^ *%d - +0{16} - doctor_test\n(\t.*\n)*%s\n(\t.*\n)*%s", pid,
			    "\tf[0-9a-f]{15} - - schedule_timeout\\+0x.*",
			    "\tf[0-9a-f]{15} - jf_target jft_outer\\+0x[0-9a-f]+/0x[0-9a-f]+$"));
	swap_number(KPTR_RESTRICT, 2);
	EXPECT_EQ(shell("cat " STACKS), 0);
	EXPECT_TRUE(printed("^\t0{16} - jf_target jft_outer\\+"));
	EXPECT_FALSE(has_an_address(output));

	/* Without addresses, doctor can't tell which symbols are aliases of the function. */
	EXPECT_EQ(jitframe("doctor jft_unrelated"), 0);
	EXPECT_TRUE(printed("^note +livepatch can't know whether a task .* aliases$"));
	end(pid);
}

CASE(doctor_cannot_know_without_the_module)
{
	pid_t pid = start_in(sleep_long, "nanosleep");

	EXPECT_EQ(jitframe("doctor do_nanosleep"), 4);
	EXPECT_TRUE(printed("^note +livepatch can't know whether a task would hold up that patch"));

	ASSERT_EQ(load_altered((const char *[]){ "task_curr", "task_curX", NULL }), 0);
	EXPECT_EQ(jitframe("doctor do_nanosleep"), 1);
	EXPECT_TRUE(printed("^problem livepatch can't know whether .* 'blockers' is off$"));
	end(pid);
}

static void run_on(int cpu)
{
	unsigned long mask = 1UL << cpu;

	must(!syscall(SYS_sched_setaffinity, 0, sizeof(mask), &mask));
}

/* Return how often the task @pid has been preempted, which /proc/PID/status says. */
static long times_preempted(pid_t pid)
{
	return atol(strchr(strstr(read_proc(pid, "status"), "nonvoluntary_ctxt_switches:"), '\t'));
}

/*
 * A kernel thread may preempt the spinning task just as doctor reads its stack.  That stack can be
 * walked reliably, so doctor is then right to say nothing of the task.  The test asks again in that
 * event, but only if times_preempted() has risen while doctor ran.
 */
CASE(doctor_cannot_know_of_a_running_task)
{
	const double deadline = now() + PATIENCE;
	long before;
	pid_t pid;

	load("jitframe", "");
	run_on(1);
	pid = must_fork();
	while (!pid)
		continue;
	run_on(0);
	do {
		before = times_preempted(pid);
		EXPECT_EQ(jitframe("doctor kernel_restart"), 0);
	} while (contains(output, "no sleeping task") && times_preempted(pid) != before &&
		 now() < deadline);
	end(pid);
	EXPECT_TRUE(printed("^note +livepatch task %d .*: it (is on a CPU|was preempted)", pid));
	EXPECT_TRUE(printed("^note +livepatch can't know whether the tasks? above would hold up"));
	EXPECT_FALSE(contains(output, "no sleeping task"));
}

CASE(doctor_refuses_to_judge_tasks_in_a_pid_namespace)
{
	const char *const ways[] = { "--mount-proc", "" };
	unsigned int i;
	pid_t pid;

	load("jitframe", "");
	load("jf_target", "");
	pid = start_sleeper(sleep_in_outer, "jft_outer");
	for (i = 0; i < ARRAY_SIZE(ways); i++) {
		EXPECT_EQ(shell("unshare --pid --fork %s ./jitframe doctor jft_outer", ways[i]), 1);
		EXPECT_TRUE(printed("^problem livepatch can't know .* namespace pid:\\[[0-9]+\\]"));
		EXPECT_FALSE(contains(output, "no sleeping task"));
	}
	/*
	 * If no function or patch is named, the namespace only earns a note, and the status is 0.
	 */
	EXPECT_EQ(shell("unshare --pid --fork ./jitframe doctor"), 0);
	EXPECT_TRUE(printed("^note +livepatch can't know .* the PID namespace "));
	end(pid);
}

TEST_HARNESS_MAIN
