// SPDX-License-Identifier: GPL-2.0
/*
 * The exact frames that the unwinder's users get: kprobe events, dump_stack(), stack_trace_save(),
 * bpf_throw(), and BPF's helpers for stacks.
 */
#include "bpf/stacks.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define UNDER_FEXIT	"bpf_trampoline_* PROBED~ " PROBED_SYSCALL " " ENTRY

#ifdef __x86_64__
#define IN_BUFFER	"optimized_callback kprobe_at_PROBED " FROM_PROBED

static char *trigger_stacktrace(void)
{
	write_file(INSTANCE "trace", " ");
	call_getpgid();
	return read_file(INSTANCE "trace");
}

CASE(stack_of_an_optimized_kprobe_event)
{
	start_inner_probe();
	write_file(PROBE_EVENT "trigger", "stacktrace");
	/*
	 * With frame pointers the stock kernel gets past an optimised kprobe's buffer, because the
	 * buffer exposes its saved registers to the unwinder as an interrupt does.
	 */
	EXPECT_EQ(has_frames(trigger_stacktrace(), FROM_PROBED), has_frame_pointers());
	load("jitframe", "");
	EXPECT_TRUE(expect_frames(trigger_stacktrace(), IN_BUFFER));
}

CASE(stack_dumped_in_an_optimized_kprobe)
{
	uint64_t probed = start_inner_probe();

	stop_tracers();
	target("kprobe-dump %lx", probed);
	target("await-jump %lx", probed);
	if (!has_frame_pointers())
		EXPECT_FALSE(has_frames(dump_in_probe(), FROM_PROBED));
	load("jitframe", "");
	EXPECT_TRUE(expect_frames(dump_in_probe(), "jft_dump_stack opt_pre_handler~ " IN_BUFFER));
}
#endif

CASE(stack_dumped_in_a_kprobe_doubts_no_caller)
{
	const char *const hooks[] = HOOKS;
	struct programs fexit = attach_program("tracing", "counts", PROBED_SYSCALL, 0);
	unsigned int i;

	load("jf_target", "");
	target("kprobe-dump %lx", symbol_address(PROBED));
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		load("jitframe", hooks[i]);
		EXPECT_TRUE(expect_frames(dump_in_probe(), IN_KPROBE_UNDER_FEXIT));
		unload("jitframe");
	}
	close_programs(&fexit);
}

/*
 * Some kernels enter an fexit trampoline by a jump, which leaves no return address in the traced
 * function.  The stack must have a frame for that function all the same.
 */
CASE(stack_in_fexit_names_the_traced_function)
{
	struct programs fexit = attach_program("tracing", "on_exit", PROBED, 0);
	char *trace;

	load("jitframe", "");
	load("jf_target", "");
	target("ftrace bpf_get_current_comm");
	trace = catch_trace(call_getpgid);
	EXPECT_TRUE(expect_reliable(trace, "bpf_prog_*_on_exit bpf_trampoline_* " FROM_PROBED));
	close_programs(&fexit);
}

static const struct workload *workload;
static struct running running;

static void run_workload(void)
{
	workload->run(&running);
}

/*
 * Take a stack in the function @helper during the workload @name, first without jitframe and then
 * with it.  With jitframe the stack must be reliable and have @frames.  @stock_is_right says
 * whether the first stack must be so too.
 */
static void expect_repair(struct __test_metadata *_metadata, const char *name, const char *helper,
			  const char *frames, bool stock_is_right)
{
	char *trace;

	workload = workload_named(name);
	start_workload(workload, &running);
	load("jf_target", "");
	target("ftrace %s", helper);
	trace = catch_trace(run_workload);
	EXPECT_EQ(has_frames(trace, frames) && is_reliable(trace), stock_is_right);

	load("jitframe", "");
	trace = catch_trace(run_workload);
	EXPECT_TRUE(expect_reliable(trace, frames));
	stop_workload(workload, &running);
}

CASE(stack_in_fexit_on_a_program)
{
	expect_repair(_metadata, "fexit_on_program", "bpf_get_current_comm",
		      "bpf_prog_*_on_exit bpf_trampoline_* bpf_prog_*_calls~ bpf_test_run*",
		      stock_knows_programs());
}

CASE(stack_in_a_helper_of_a_classic_filter)
{
	expect_repair(_metadata, "socket_filter", "skb_get_poff",
		      "skb_get_poff bpf_skb_get_pay_offset~ " IN_FILTER, false);
}

CASE(stack_in_a_helper_of_an_unprivileged_program)
{
	expect_repair(_metadata, "unprivileged", "bpf_user_rnd_u32",
		      "bpf_user_rnd_u32 bpf_prog_*_unprivileged sk_filter_trim_cap", false);
}

CASE(stack_names_a_seccomp_filter)
{
	unsigned int before;

	load("jitframe", "");
	before = count_regions("bpf-classic");
	install_seccomp_filter(0);
	EXPECT_EQ(count_regions("bpf-classic"), before + 1);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

/* The function-graph tracer replaces return addresses, here on both sides of the trampoline. */
CASE(stack_under_the_graph_tracer)
{
	/* If PROBED is find_task_by_vpid(), it has no traceable callee in which to take a stack. */
	const bool in_callee = !strcmp(PROBED, "do_getpgid");
	char *trace;

	load("jitframe", "");
	load("jf_target", "");
	workload = workload_named("fexit_under_graph");
	start_workload(workload, &running);
	target("ftrace %s", in_callee ? "security_task_getpgid" : "bpf_get_current_comm");
	trace = catch_trace(run_workload);
	EXPECT_TRUE(contains(read_file(TRACEFS "trace"), PROBED_SYSCALL));
	stop_workload(workload, &running);

	EXPECT_TRUE(expect_frames(trace, in_callee ? "security_task_getpgid PROBED " UNDER_FEXIT :
						    "bpf_prog_*_on_exit " UNDER_FEXIT));
	EXPECT_FALSE(contains(trace, "return_to_handler"));
}

CASE(stack_lets_bpf_throw_find_its_frame)
{
	unsigned int cautious;
	long hits;

	workload = workload_named("exceptions");
	if (!can_run(workload))
		SKIP(return, "%s", why_cannot_run(workload));
	load("jitframe", "");
	start_workload(workload, &running);
	hits = read_stat("hits");
	for (cautious = 0; cautious < 2; cautious++) {
		write_file(CAUTIOUS, "%u", cautious);
		set_input(&running.first, 5);
		EXPECT_EQ(test_run(program_fd(&running.first, "throws")), 1005);
	}
	/* On arm64 jitframe takes no part in bpf_throw()'s walk, so it counts no hits. */
	EXPECT_EQ(read_stat("hits") > hits, STOCK_NEEDS_SYMBOLS);
}

FIXTURE(helpers) {};
FIXTURE_SETUP(helpers) { ALLOW_SKIPS(); }
FIXTURE_TEARDOWN_PARENT(helpers) { end_case(); }

FIXTURE_VARIANT(helpers) {
	const char *program;
	const char *frames;
	bool stock_is_right;
};

/* Some of a system call's wrappers may be inlined, so their frames are optional. */
#define SWITCHING	"__schedule schedule do_nanosleep hrtimer_nanosleep common_nsleep~ " \
			"__*_sys_clock_nanosleep " SYSCALL("clock_nanosleep~ ") ENTRY
#define FORKING		"kernel_clone __*_sys_clone " SYSCALL("clone~ ") ENTRY

FIXTURE_VARIANT_ADD(helpers, tp_switch) { "tp_switch", SWITCHING, true };
FIXTURE_VARIANT_ADD(helpers, raw_switch) { "raw_switch", SWITCHING, true };
FIXTURE_VARIANT_ADD(helpers, tp_fork) { "tp_fork", FORKING, true };
FIXTURE_VARIANT_ADD(helpers, raw_fork) { "raw_fork", FORKING, true };
FIXTURE_VARIANT_ADD(helpers, in_filter) { "in_filter", IN_FILTER };

/* Return the names of the functions that hold the @count return addresses at @ips, one a line. */
static char *symbolize(const __u64 *ips, size_t count)
{
	const char *added, *name;
	size_t size, i;
	char *text;
	FILE *out = open_memstream(&text, &size);

	swap_number(HARDEN, 0);
	added = read_added_symbols();
	for (i = 0; i < count && ips[i]; i++) {
		name = name_below(ips[i], added);
		fprintf(out, "%.*s\n", (int)strcspn(name, "\t\n"), name);
	}
	fclose(out);
	return text;
}

static void sleep_fork_and_filter(void)
{
	pid_t pid;

	usleep(500000);
	pid = must_fork();
	if (!pid)
		_exit(0);
	reap(pid);
	run_workload();
}

/*
 * Have the program in @programs take a stack with both bpf_get_stackid() and bpf_get_stack().
 * Returns in how many of those two stacks @check finds @frames.
 */
static int count_whole_stacks(const struct programs *programs, const char *frames,
			      bool (*check)(const char *trace, const char *frames))
{
	struct taken_stack taken;
	__u64 stored[STACK_DEPTH];
	__u32 id;

	set_input(programs, gettid());
	sleep_fork_and_filter();
	must(get_shared(programs).runs == 1);
	must(!bpf_map_lookup_elem(map_fd(programs, "taken"), &(int){ 0 }, &taken));
	must(taken.id >= 0 && taken.size > 0);
	id = taken.id;
	must(!bpf_map_lookup_elem(map_fd(programs, "stack_map"), &id, stored));
	must(!bpf_map_delete_elem(map_fd(programs, "stack_map"), &id));
	return check(symbolize(stored, STACK_DEPTH), frames) +
	       check(symbolize(taken.ips, taken.size / sizeof(__u64)), frames);
}

CASE_OF(helpers, reach_the_system_call)
{
	struct programs programs = attach_program("stacks", variant->program, NULL, 0);

	workload = workload_named("socket_filter");
	start_workload(workload, &running);
	EXPECT_EQ(count_whole_stacks(&programs, variant->frames, has_frames),
		  variant->stock_is_right ? 2 : 0);
	load("jitframe", "");
	EXPECT_EQ(count_whole_stacks(&programs, variant->frames, expect_frames), 2);
}

TEST_HARNESS_MAIN
