// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks of a task that is inside functions whose returns are hooked: in /proc/PID/stack, in a
 * dump, and as livepatch sees them.  hooked_steps_test.c checks the code that handles the hooks.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/hooks.h"
#include "lib/patches.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/tracers.h"

#define WHOLE_CHAIN	"jfh_inner " HOOKED_CHAIN

FIXTURE(hooks) {};
FIXTURE_SETUP(hooks) {}

FIXTURE_TEARDOWN_PARENT(hooks)
{
	remove_hooks();
	end_case();
}

FIXTURE_VARIANT(hooks) {
	enum hook first, second;
};

FIXTURE_VARIANT_ADD(hooks, graph_then_kretprobe) { HOOK_GRAPH, HOOK_KRETPROBE };
FIXTURE_VARIANT_ADD(hooks, kretprobe_then_graph) { HOOK_KRETPROBE, HOOK_GRAPH };
FIXTURE_VARIANT_ADD(hooks, fprobe_then_kretprobe) { HOOK_MULTI, HOOK_KRETPROBE };
FIXTURE_VARIANT_ADD(hooks, kretprobe_then_fprobe) { HOOK_KRETPROBE, HOOK_MULTI };

static const char *why_cannot_hook(const FIXTURE_VARIANT(hooks) * variant)
{
	return why_no_hook(variant->first) ?: why_no_hook(variant->second);
}

/*
 * A patch of an unrelated function must complete, and a patch of the sleeper's caller must stall.
 * This does nothing on a kernel without livepatch.
 */
static void expect_patches_wait_rightly(struct __test_metadata *_metadata)
{
	if (!has_livepatch())
		return;
	load("jf_patch_a", "target=jft_unrelated");
	ASSERT_TRUE(transition_ends("jf_patch_a"));
	load("jf_patch_b", "target=jft_outer");
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
}

/* Two tracers have hooked the return of the function in which a task sleeps. */
CASE_OF(hooks, leave_the_stack_whole_and_reliable)
{
	char *stack;
	pid_t pid;

	if (why_cannot_hook(variant))
		SKIP(return, "%s", why_cannot_hook(variant));
	load("jitframe", "");
	load("jf_target", "");
	add_hook(variant->first, SLEEPER);
	add_hook(variant->second, SLEEPER);
	pid = start_sleeper(sleep_in_outer, "");
	/*
	 * The sleep that start_sleeper() saw may have been in the file system, before the task
	 * reached jf_target.
	 */
	eventually(10, contains(read_proc(pid, "stack"), "target_write"));
	stack = read_proc(pid, "stack");
	EXPECT_TRUE(expect_frames(stack, "jft_outer run*~ target_write"));
	/* The file leaves out the scheduler's SLEEPER, so no frame may come before jft_outer(). */
	EXPECT_TRUE(contains(strsep(&stack, "\n"), " jft_outer+"));
	expect_patches_wait_rightly(_metadata);
	target("wake");
	reap(pid);
}

static void sleep_in_inner(void)
{
	try_write(HOOKED_RUN, "sleep");
}

static void end_task(pid_t pid)
{
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

/*
 * One tracer hooks jfh_tail(), and the other hooks jfh_inner(), to which jfh_tail() jumps.  So one
 * return has both hooks, in an order that doesn't depend on how the kernel sorts its tracers.
 */
CASE_OF(hooks, survive_a_tail_call)
{
	pid_t pid;

	if (why_cannot_hook(variant))
		SKIP(return, "%s", why_cannot_hook(variant));
	load("jitframe", "");
	load("jf_hooked", "");
	add_hook(variant->first, "jfh_outer jfh_tail");
	add_hook(variant->second, "jfh_recursive jfh_inner");
	pid = start_sleeper(sleep_in_inner, "jfh_inner");
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"), WHOLE_CHAIN));
	end_task(pid);

	log_mark();
	write_file(HOOKED_RUN, "dump");
	EXPECT_TRUE(expect_frames(log_since_mark(), WHOLE_CHAIN));
}

/*
 * Start a task that stays runnable inside jfh_inner(), on the CPU of the calling process.  Whenever
 * the caller runs, that task is waiting for the CPU.
 */
static pid_t start_runnable_task(void)
{
	pid_t pid;

	run_on_cpu(0);
	pid = must_fork();
	if (!pid) {
		must(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
		try_write(HOOKED_RUN, "yield");
		_exit(0);
	}
	must(eventually(PATIENCE, contains(read_proc(pid, "stack"), "jfh_inner")));
	return pid;
}

/* The stock kernel refuses to undo a kretprobe's hook for any other task that is runnable. */
CASE(a_runnable_task_has_its_whole_stack)
{
	pid_t pid;

	load("jitframe", "");
	load("jf_hooked", "");
	add_hook(HOOK_KRETPROBE, HOOKED_FUNCTIONS);
	pid = start_runnable_task();
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"), WHOLE_CHAIN));
	EXPECT_EQ(read_stat("miss_return_hook"), 0);
	end_task(pid);
}

#ifdef __x86_64__
/* Run "jitframe doctor" until it finds no task on a CPU or preempted by an interrupt. */
static void ask_doctor(void)
{
	eventually(PATIENCE, jitframe("doctor") >= 0 && !contains(output, "it was preempted") &&
			     !contains(output, "it is on a CPU"));
}

/* With cautious=1 the walk of such a task stays unreliable, so the task holds up a live patch. */
CASE(doctor_names_the_return_probe)
{
	pid_t pid, hog;

	load("jitframe", "cautious=1");
	load("jf_target", "");
	load("jf_hooked", "");
	write_file(TRACEFS "kprobe_events", "r:jitframe/probe jfh_inner");
	write_file(TRACEFS "events/jitframe/probe/enable", "1");
	pid = start_runnable_task();
	hog = must_fork();
	while (!hog)
		continue;

	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_stalls("jf_patch_a"));
	ask_doctor();
	EXPECT_TRUE(printed("task %d .* holds up jf_patch_a at jfh_inner\\+.*, under the %s", pid,
			    "kretprobe event jitframe/probe on jfh_inner: a return probe hides"));

	write_file(CAUTIOUS, "0");
	EXPECT_TRUE(transition_ends("jf_patch_a"));
	end_task(hog);
	end_task(pid);
	write_file(TRACEFS "events/jitframe/probe/enable", "0");
}
#endif

/*
 * Hide ftrace_return_to_handler() from jitframe, which then has no rows for the graph tracer's
 * code.  A walk from return_to_handler must be counted as cut, and must not be marked reliable.
 */
CASE(a_walk_that_ends_at_a_hook_is_counted)
{
	const char *const changes[] = {
		"ftrace_return_to_handler", "ftrace_return_to_handlex", NULL
	};
	const struct jfo_record *records, *record;
	const uint64_t start = symbol_address("return_to_handler");
	const uint64_t end = symbol_end("return_to_handler");
	unsigned int reached = 0;
	int fd;

	ASSERT_EQ(load_altered(changes), 0);
	EXPECT_TRUE(contains(read_file(FEATURES), "lacks the symbol ftrace_return_to_handlex"));
	load("jf_hooked", "");
	open_oracle();
	add_hook(HOOK_GRAPH, "jfh_outer");
	fd = open(HOOKED_RUN, O_WRONLY);
	ASSERT_EQ(step(SYS_write, fd, (uintptr_t)"1", 1), 1);
	remove_hooks();

	records = read_records();
	for (record = records; record < records + JFO_MAX_RECORDS; record++) {
		if (!record->steps || record->ip < start || record->ip >= end)
			continue;
		reached++;
		EXPECT_EQ(record->trusted_wrong, 0);
	}
	EXPECT_GT(reached, 10);
	EXPECT_GT(read_stat("miss_return_hook"), 0);
	EXPECT_EQ(jitframe("stats"), 0);
	EXPECT_TRUE(printed("^missed +[1-9][0-9]* stack traces were cut short by a return probe$"));
}

TEST_HARNESS_MAIN
