// SPDX-License-Identifier: GPL-2.0
/*
 * arm64's stock unwinder can lose the caller of a function that takes an exception, such as a
 * kprobe's breakpoint or an interrupt.  These cases check that jitframe restores that caller for
 * each user of the unwinder, and that it changes nothing else.
 */
#include <bpf/btf.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

#define AT_ENTRY	KPROBE_CALLER " " FROM_PROBED

static void probe_entry(const char *how)
{
	load("jf_target", "");
	target("%s %lx", how, symbol_address(PROBED));
}

CASE(kprobe_at_an_entry_has_its_caller)
{
	probe_entry("kprobe");
	EXPECT_TRUE(expect_frames(catch_trace(call_getpgid), KPROBE_CALLER " PROBED " ENTRY));
	load("jitframe", "");
	EXPECT_TRUE(expect_frames(catch_trace(call_getpgid), AT_ENTRY));
}

/*
 * When the post-handler runs, the kretprobe has already put its trampoline's address in x30.  On
 * older kernels the pc is then still in the kprobe's slot, which adds a frame.
 */
CASE(kprobe_after_a_kretprobe_has_its_caller)
{
	must(!mkdir(INSTANCE, 0700));
	write_file(TRACEFS "kprobe_events", "r:jitframe/probe %s", PROBED);
	write_file(PROBE_EVENT "enable", "1");
	load("jitframe", "");
	probe_entry("kprobe-post");
	EXPECT_TRUE(expect_frames(catch_trace(call_getpgid),
				  KPROBE_CALLER " kprobe_at_*~ " FROM_PROBED));
}

/*
 * The graph tracer has replaced the return address of PROBED_SYSCALL, and it replaces that of
 * PROBED just after PROBED's ftrace call site.
 */
CASE(kprobe_under_the_graph_tracer_has_its_caller)
{
	char functions[128], *trace;

	load("jitframe", "");
	snprintf(functions, sizeof(functions), "%s %s", PROBED, PROBED_SYSCALL);
	start_graph_tracer(functions);
	probe_entry("kprobe");
	trace = catch_trace(call_getpgid);
	EXPECT_TRUE(contains(read_file(TRACEFS "trace"), PROBED_SYSCALL));
	stop_graph_tracer();
	EXPECT_TRUE(expect_frames(trace, AT_ENTRY));
	EXPECT_FALSE(contains(trace, "return_to_handler"));
}

CASE(dump_in_a_kprobe_has_its_caller_and_the_kernels_form)
{
	char *stock, *ours, *caller;

	probe_entry("kprobe-dump");
	stock = dump_in_probe();
	EXPECT_FALSE(has_frames(stock, AT_ENTRY));
	load("jitframe", "");
	ours = dump_in_probe();
	EXPECT_TRUE(expect_frames(ours, AT_ENTRY));
	EXPECT_EQ(count_of(ours, "\n"), count_of(stock, "\n") + 1);

	/*
	 * From show_stack() on, each line of the stock dump must be in jitframe's dump, unchanged.
	 */
	stock = strchr(strstr(stock, "; show_stack+"), ';');
	for (; (stock = strchr(stock, ';')); stock++) {
		caller = strndupa(stock, strcspn(stock, "\n") + 1);
		EXPECT_TRUE(contains(ours, caller))
			TH_LOG("no %s", caller);
	}
}

/*
 * Start a process on CPU 0 that spends most of its time in 64 short seccomp filters.  The caller
 * becomes a real-time task on that CPU, and so preempts the process whenever it wakes.
 */
static pid_t start_spinner(void)
{
	unsigned int i;
	pid_t pid;

	run_on_cpu(0);
	pid = must_fork();
	for (i = 0; !pid && i < 64; i++)
		install_seccomp_filter(0);
	while (!pid)
		getppid();
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	return pid;
}

/*
 * Read @pid's stack until it has been caught in a filter 100 times, and return how many of those
 * stacks lacked the filter's caller.
 */
static unsigned int count_lost_callers(pid_t pid)
{
	unsigned int seen = 0, lost = 0;
	double end = now() + PATIENCE;

	while (seen < 100) {
		char *stack;

		usleep(2000);
		stack = read_proc(pid, "stack");
		if (has_frames(stack, "el1h_64_irq 0x*") ||
		    has_frames(stack, "el1h_64_irq bpf_cl*")) {
			seen++;
			lost += !has_frames(stack, "el1h_64_irq * *seccomp*_filter*");
		}
		free(stack);
		must(now() < end);
	}
	return lost;
}

/* With CONFIG_PREEMPT_DYNAMIC, a file lists the modes, and has the current one in parentheses. */
static bool preempts_itself(void)
{
	const char *const file = DEBUGFS "sched/preempt";
	const char *modes = access(file, F_OK) ? "" : read_file(file);

	return contains(read_file("/proc/version"), "PREEMPT") && !contains(modes, "(none)") &&
	       !contains(modes, "(voluntary)");
}

CASE(proc_stack_of_a_preempted_task)
{
	pid_t pid;

	if (!preempts_itself())
		SKIP(return, "the kernel doesn't preempt itself");
	pid = start_spinner();
	EXPECT_GT(count_lost_callers(pid), 0);
	load("jitframe", "");
	EXPECT_EQ(count_lost_callers(pid), 0);
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

static const struct bpf_insn returns[] = {
	{ BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT },
};

/* Load a program as @user, and attach an fentry program to it.  Returns 0 or a negative errno. */
static int trace_program_of(uid_t user)
{
	LIBBPF_OPTS(bpf_prog_load_opts, tracer, .expected_attach_type = BPF_TRACE_FENTRY);
	LIBBPF_OPTS(bpf_prog_load_opts, traced, .func_info_cnt = 1,
		    .func_info_rec_size = sizeof(struct bpf_func_info));
	struct btf *btf = btf__new_empty();
	int type = btf__add_func_proto(btf, btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED));
	int program, link;

	tracer.attach_btf_id = btf__add_func(btf, "traced", BTF_FUNC_STATIC, type);
	must(!btf__load_into_kernel(btf));
	traced.prog_btf_fd = btf__fd(btf);
	traced.func_info = &(struct bpf_func_info){ 0, tracer.attach_btf_id };
	must(!seteuid(user));
	program = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "traced", "GPL", returns, 2, &traced);
	must(!seteuid(0) && program > 0);
	tracer.attach_prog_fd = program;
	program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "tracer", "GPL", returns, 2, &tracer);
	must(program > 0);
	link = bpf_raw_tracepoint_open(NULL, program);
	return link < 0 ? link : close(link);
}

/*
 * On arm64 the kernel patches a BPF program only if it finds a name for it, and an unprivileged
 * program has none.  jitframe's name must not count, because the kernel couldn't undo the patch
 * once jitframe had been unloaded.
 */
CASE(names_make_no_program_traceable)
{
	int stock;

	swap_number(UNPRIVILEGED, 0);
	stock = trace_program_of(NOBODY);
	EXPECT_LT(stock, 0);
	load("jitframe", "");
	EXPECT_EQ(trace_program_of(NOBODY), stock);
	EXPECT_EQ(trace_program_of(0), 0);
}

CASE(hook_kprobe_is_refused_with_the_reason)
{
	log_mark();
	EXPECT_EQ(try_load("jitframe", "hook=kprobe"), -EOPNOTSUPP);
	EXPECT_TRUE(contains(log_since_mark(), "arm64 has no hook=kprobe: its unwinder can't be"));
	EXPECT_TRUE(nothing_is_left());

	load("jitframe", "hook=auto");
	EXPECT_TRUE(read_stat("hook_ftrace") && !read_stat("hook_kprobe"));
}

TEST_HARNESS_MAIN
