// SPDX-License-Identifier: GPL-2.0
/*
 * bench [GROUP...]: measure each kind of work with and without jitframe, in one boot, and print a
 * Markdown table.  The exit status is 1 if any figure misses its target.
 *
 * Most figures are nanoseconds in which any CPU wasn't idle, so they include work that the kernel
 * defers.  Under QEMU's -icount shift=0, a nanosecond is one instruction.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/calls.h"
#include "lib/command.h"
#include "lib/hooks.h"
#include "lib/regions.h"
#include "lib/symbols.h"
#include "lib/tracers.h"
#include "lib/workloads.h"
#include "modules/bench_uapi.h"

#define MANY	10000
#define FEW	1000
#define FLOOD	100000

static int device, missed;
static int programs[MANY];
static unsigned int nr_programs;

static struct jfb_call ask(unsigned long command, struct jfb_call call)
{
	must(!ioctl(device, command, &call));
	return call;
}

static double busy(void)
{
	return ask(JFB_BUSY, (struct jfb_call){}).time;
}

/* Let deferred work finish. */
static void settle(void)
{
	usleep(100000);
}

/*
 * End a row of the table by saying whether @value, rounded to @decimals, is within @limit.  A
 * @limit of 0 means that the row has no target.
 */
static void verdict(double value, double limit, int decimals)
{
	char shown[32];

	if (!limit) {
		printf(" |\n");
		return;
	}
	snprintf(shown, sizeof(shown), "%.*f", decimals, value);
	missed += atof(shown) > limit;
	printf(" %.*f: %s |\n", decimals, limit, atof(shown) > limit ? "MISSED" : "met");
}

static void show_ratio(const char *work, double base, double ours, double limit)
{
	printf("| %s | %.0f | %.0f | %.2f |", work, base, ours, ours / base);
	verdict(ours / base, limit, 2);
}

static void show_amount(const char *work, double ours, double limit)
{
	printf("| %s | | %.0f | |", work, ours);
	verdict(ours, limit, 0);
}

/*
 * Print a row that compares the result of @measure without jitframe and with jitframe loaded with
 * @settings.  @measure runs twice in each state, and the first run only warms up.
 */
static void compare(const char *work, double (*measure)(void), const char *settings, double limit)
{
	double stock, ours;

	measure();
	stock = measure();
	load("jitframe", settings);
	measure();
	ours = measure();
	unload("jitframe");
	show_ratio(work, stock, ours, limit);
}

/*
 * Return the least of four results of @measure.  Unrelated work, such as a periodic timer's, can
 * only make a result larger, and could otherwise distort either side of a comparison.
 */
static double least_of(double (*measure)(void))
{
	double least = measure(), value;
	unsigned int round;

	for (round = 0; round < 3; round++) {
		value = measure();
		least = value < least ? value : least;
	}
	return least;
}

static void keep_programs(unsigned int count)
{
	while (nr_programs < count)
		must((programs[nr_programs++] = load_long_program(10)) > 0);
	while (nr_programs > count)
		close(programs[--nr_programs]);
	sleep(1);
}

static struct programs tracer;
static int sockets[2];

#define KTHREADD	2

static const struct trace {
	const char *name;
	enum jfb_place place;
	unsigned int least_frames;
	double gate_limit, kprobe_limit;
	bool of_kthread;
} *trace, traces[] = {
	{ "in a system call", JFB_IN_SYSCALL, 9, 1.00, 1.45 },
	{ "in a kernel thread", JFB_IN_THREAD, 5, 1.05, 1.45 },
	{ "of a sleeping task", JFB_OF_TASK, 3, 1.05, 1.45 },
	{ "of a sleeping kernel thread", JFB_OF_TASK, 2, 1.05, 1.45, true },
	{ "through a module", JFB_IN_MODULE, 11, 1.05, 1.45 },
	{ "in an interrupt", JFB_IN_INTERRUPT, 10, 1.05, 1.45 },
	{ "in a kprobe's handler", JFB_IN_KPROBE, 10 },
};

static pid_t sleeper;

static double time_traces(void)
{
	struct jfb_call call = {
		.count = 1000,
		.place = trace->place,
		.pid = trace->of_kthread ? KTHREADD : sleeper,
	};
	char byte = 0;

	ask(JFB_TRACE, call);
	must(write(sockets[0], &byte, 1) == 1 && read(sockets[1], &byte, 1) == 1);
	call = ask(JFB_COLLECT, call);
	if (call.frames < trace->least_frames)
		give_up("the trace %s has only %u frames", trace->name, call.frames);
	return (double)call.time / call.count;
}

static double plain_trace(void)
{
	return least_of(time_traces);
}

static double bpf_trace(void)
{
	struct shared result;
	char byte = 0;

	set_input(&tracer, 1);
	must(write(sockets[0], &byte, 1) == 1 && read(sockets[1], &byte, 1) == 1);
	result = get_shared(&tracer);
	/* result.input is the trace's number of frames.  arm64's system call entry has more. */
	must(result.input >= 11 && result.input <= (INSN_SIZE == 1 ? 14 : 20));
	return result.runs;
}

/*
 * The address at which time_samples() pretends that a sample hit; 0 selects JFB_AT_LONGEST, the
 * worst case of compiled code.
 */
static __u64 sampled;

static double time_samples(void)
{
	struct jfb_call call = {
		.addresses = sampled,
		.count = 1000,
		.place = sampled ? JFB_AT_ENTRY : JFB_AT_LONGEST,
	};

	ask(JFB_TRACE, call);
	call = ask(JFB_COLLECT, call);
	must(call.frames >= 5);
	return (double)call.time / call.count;
}

static double sample(void)
{
	return least_of(time_samples);
}

#ifdef __x86_64__
/*
 * The default hook is a kprobe, and has a target only with ORC.  A step of the frame-pointer
 * unwinder is so cheap that the cost of any kprobe would exceed that ratio.
 */
static void compare_traces(void)
{
	char work[96];

	for (trace = traces; trace < traces + ARRAY_SIZE(traces); trace++) {
		snprintf(work, sizeof(work), "Trace %s, `hook=ftrace`", trace->name);
		compare(work, plain_trace, "hook=ftrace", trace->gate_limit);
		compare("The same, default hook", plain_trace, "",
			has_frame_pointers() ? 0 : trace->kprobe_limit);
	}

	trace = traces;
	tracer = attach_program("tracing", "on_kprobe", PROBED, 0);
	compare("Trace in a system call, default hook, beside another kprobe", plain_trace, "",
		has_frame_pointers() ? 0 : trace->kprobe_limit);
	close_programs(&tracer);

	/*
	 * The target applies only if the stock kernel can unwind through BPF programs too.
	 * Otherwise its trace stops early, and is cheaper for that reason alone.
	 */
	keep_programs(FEW);
	tracer = attach_program("bench", "traces", "__alloc_skb", 0);
	compare("Trace through BPF, 1,000 programs, `hook=ftrace`", bpf_trace, "hook=ftrace",
		stock_knows_programs() ? 1.00 : 0);
	close_programs(&tracer);
	keep_programs(0);
}
#else
/*
 * On arm64, only the traces that cross no exception have a target.  The target is higher on a
 * kernel as old as 6.1.  Its ftrace has no direct calls, so it has neither gates nor fentry
 * programs on its own functions.
 */
static void compare_traces(void)
{
	const double limit = has_fentry() ? 1.15 : 1.30;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&sampled };
	char work[96];

	for (trace = traces; trace < traces + ARRAY_SIZE(traces); trace++) {
		bool exception = trace->place == JFB_IN_INTERRUPT || trace->place == JFB_IN_KPROBE;

		snprintf(work, sizeof(work), "Trace %s", trace->name);
		compare(work, plain_trace, "", exception ? 0 : limit);
	}

	keep_programs(FEW);
	tracer = has_fentry() ? attach_program("bench", "traces", "__alloc_skb", 0) :
				attach_program("bench", "traces_at_tracepoint", NULL, 0);
	compare("Trace through BPF, 1,000 programs", bpf_trace, "", limit);
	close_programs(&tracer);
	must(!bpf_prog_get_info_by_fd(programs[FEW / 2], &info, &(__u32){ sizeof(info) }));
	compare("A sample at a program's entry, 1,000 programs", sample, "", 0);
	keep_programs(0);
}
#endif

/* The trace in a system call, while the return of that call's function is hooked. */
static void compare_hooked_traces(void)
{
	static const struct {
		const char *name;
		enum hook first, second;
	} cases[] = {
		{ "a kretprobe", HOOK_KRETPROBE },
		{ "the graph tracer", HOOK_GRAPH },
		{ "both, the graph tracer added first", HOOK_GRAPH, HOOK_KRETPROBE },
		{ "both, the kretprobe added first", HOOK_KRETPROBE, HOOK_GRAPH },
	};
	char work[128];
	unsigned int i;

	trace = traces;
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		add_hook(cases[i].first, SYSCALL("write"));
		add_hook(cases[i].second, SYSCALL("write"));
		snprintf(work, sizeof(work), "Trace under %s, `hook=ftrace`", cases[i].name);
		compare(work, plain_trace, "hook=ftrace", 0);
		remove_hooks();
	}
}

static void bench_traces(void)
{
	must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	sleeper = must_fork();
	while (!sleeper)
		sleep(3600);
	settle();
	compare_traces();
	compare_hooked_traces();
	must(!kill(sleeper, SIGKILL) && wait(NULL) == sleeper);
}

#define LEAST_SAMPLES	20000

static double longest_sample;

static double sample_varied_calls(void)
{
	struct jfb_call total = {};

	longest_sample = 0;
	while (total.count < LEAST_SAMPLES) {
		struct jfb_call call = ask(JFB_TRACE, (struct jfb_call){ .place = JFB_SAMPLED });
		unsigned int round;

		for (round = 0; round < 20; round++)
			make_varied_calls();
		call = ask(JFB_COLLECT, call);
		must(call.count && call.frames >= 4 * call.count);
		total.count += call.count;
		total.time += call.time;
		longest_sample = call.longest > longest_sample ? call.longest : longest_sample;
	}
	return (double)total.time / total.count;
}

/*
 * Print the cost of perf's walks with jitframe loaded with the parameter @hook.  The first row has
 * compiled=0, which turns off the reading of compiled code, and so shows the cost of the hook
 * alone.
 */
static void compare_samples(const char *hook, double stock, double stock_longest)
{
	char work[96];

	load("jitframe", hook);
	write_file(COMPILED, "0");
	snprintf(work, sizeof(work), "A sample in compiled code, `%s compiled=0`", hook);
	show_ratio(work, stock, sample_varied_calls(), 0);
	write_file(COMPILED, "1");
	snprintf(work, sizeof(work), "A sample in compiled code, `%s`", hook);
	show_ratio(work, stock, sample_varied_calls(), 1.50);
	show_ratio("The longest of those", stock_longest, longest_sample, 0);
	unload("jitframe");
}

static void bench_samples(void)
{
	static const char *const hooks[] = HOOKS;
	double stock, stock_longest;
	unsigned int i;

	if (!has_frame_pointers())
		return;
	load("jf_leaves", "");
	stock = sample_varied_calls();
	stock_longest = longest_sample;
	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		compare_samples(hooks[i], stock, stock_longest);
	sampled = 0;
	compare("A sample that takes the whole budget", sample, "", 0);
}

static unsigned int length;

static double load_programs_of_length(void)
{
	unsigned int count = length > FEW ? 2 : 200;
	double start = busy(), time;

	while (nr_programs < count)
		must((programs[nr_programs++] = load_long_program(length)) > 0);
	settle();
	time = (busy() - start) / count;
	keep_programs(0);
	return time;
}

/*
 * Return the cost of loading and freeing one BPF object.  With jitframe loaded, that includes
 * copying the programs' source lines when they are freed.
 */
static double cycle_object(void)
{
	double start = busy();
	unsigned int i;

	for (i = 0; i < 20; i++) {
		struct programs object = load_programs("progs");

		close_programs(&object);
	}
	settle();
	return (busy() - start) / i;
}

static double time_runs(void)
{
	int fd = load_long_program(100);
	union bpf_attr attr;

	prepare_test_run(&attr, fd);
	attr.test.repeat = 100000;
	must(!syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)));
	close(fd);
	return attr.test.duration;
}

/* The kernel's average includes any interrupt during the runs, and is rounded down. */
static double run_program(void)
{
	return least_of(time_runs);
}

static void bench_programs(void)
{
	char work[64];

	for (length = 10; length <= 100000; length *= 100) {
		snprintf(work, sizeof(work), "Loading a program of %u instructions", length);
		compare(work, load_programs_of_length, "", 1.10);
	}
	compare("Loading and freeing an object with source lines", cycle_object, "", 1.10);
	compare("Running a program", run_program, "", 1.00);
}

static void (*attach_and_detach)(void);
static unsigned long offset;

static void cycle_trampoline(void)
{
	int link = bpf_raw_tracepoint_open(NULL, program_fd(&tracer, "on_exit"));

	must(link > 0);
	close(link);
}

static void cycle_kprobe(void)
{
	LIBBPF_OPTS(bpf_kprobe_opts, options, .offset = offset);
	struct bpf_program *program = bpf_object__find_program_by_name(tracer.object, "on_kprobe");
	struct bpf_link *link = bpf_program__attach_kprobe_opts(program, PROBED, &options);

	must(link);
	bpf_link__destroy(link);
}

static double time_busy_cycles(void)
{
	double start = busy();
	unsigned int i;

	for (i = 0; i < 5; i++) {
		attach_and_detach();
		settle();
	}
	return (busy() - start) / i;
}

static double cycles_busy(void)
{
	return least_of(time_busy_cycles);
}

/*
 * Return the elapsed time of one attach and detach.  Unlike busy time, it includes any RCU grace
 * period that the caller waits for.
 */
static double time_cycles(void)
{
	double total = 0, start;
	unsigned int i;

	for (i = 0; i < 20; i++) {
		sleep(1);
		start = now();
		attach_and_detach();
		total += now() - start;
	}
	return total * 1e9 / i;
}

static double cycles_elapsed(void)
{
	return least_of(time_cycles);
}

/*
 * Return the busy time of one attach and detach and of the 8 seconds after, following 13 idle
 * seconds.  This catches costs that back-to-back cycles would hide: work that jitframe defers, or
 * setup that it has to redo after being idle.  A round takes 21 seconds, and not a power of two, so
 * that a kernel timer with such a period doesn't fall into the measured part of every round.
 */
static double cycle_after_pause(void)
{
	double start;

	sleep(13);
	start = busy();
	cycle_kprobe();
	sleep(8);
	return busy() - start;
}

static double first_cycle(void)
{
	return least_of(cycle_after_pause);
}

static void compare_cycles(const char *what, const char *program, void (*cycle)(void))
{
	char work[96];

	tracer = attach_program("tracing", program, PROBED, 0);
	bpf_link__destroy(tracer.link);
	tracer.link = NULL;
	attach_and_detach = cycle;
	snprintf(work, sizeof(work), "Attaching and detaching %s", what);
	compare(work, cycles_busy, "", 1.10);
	compare("The same, with its waits", cycles_elapsed, "", 1.10);
	if (cycle == cycle_kprobe)
		compare("The same, as the first after a pause", first_cycle, "", 1.10);
	close_programs(&tracer);
}

static double time_filters(void)
{
	const unsigned int count = 100;
	double start, time;
	unsigned int i;

	if (!must_fork()) {
		start = busy();
		for (i = 0; i < count; i++)
			install_seccomp_filter(length);
		settle();
		time = (busy() - start) / count;
		_exit(write(sockets[0], &time, sizeof(time)) != sizeof(time));
	}
	must(wait(NULL) > 0 && recv(sockets[1], &time, sizeof(time), MSG_DONTWAIT) > 0);
	sleep(1);
	return time;
}

static void bench_attaching(void)
{
	if (has_fentry())
		compare_cycles("a trampoline", "on_exit", cycle_trampoline);
	compare_cycles("a kprobe at an entry", "on_kprobe", cycle_kprobe);
	offset = start_inner_probe() - symbol_address(PROBED);
	stop_tracers();
	compare_cycles(INNER_PROBE, "on_kprobe", cycle_kprobe);
}

static double install_filters(void)
{
	return least_of(time_filters);
}

static void bench_seccomp(void)
{
	must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
	length = 100;
	compare("Installing a seccomp filter that lists 100 calls", install_filters, "", 1.10);
	length = 0;
	compare("The same, listing none", install_filters, "", 1.10);
}

struct scale {
	double insmod, reading, lookup, bytes;
};

static struct scale measure_scale(unsigned int count)
{
	static __u64 addresses[MANY];
	struct regions regions;
	struct scale scale;
	unsigned int i;
	double start;

	keep_programs(count);
	start = busy();
	load("jitframe", "");
	settle();
	scale.insmod = busy() - start;
	start = busy();
	free(read_file(REGIONS));
	scale.reading = busy() - start;
	scale.bytes = (double)read_stat("region_bytes") / read_stat("regions");

	regions = read_regions();
	for (i = 0; i < MANY; i++) {
		const struct region *region = &regions.all[rand() % regions.count];

		addresses[i] = region->start + rand() % (region->end - region->start);
	}
	scale.lookup = ask(JFB_LOOK_UP, (struct jfb_call){ (uintptr_t)addresses, MANY }).time;
	scale.lookup /= MANY;
	unload("jitframe");
	return scale;
}

static void bench_scale(void)
{
	struct scale few, many;

	/*
	 * A first run, whose result is unused, brings jitframe.ko into the page cache.  It loads
	 * one program, because measure_scale() needs a region to look up, and a kernel may have
	 * none.
	 */
	measure_scale(1);
	few = measure_scale(FEW);
	many = measure_scale(MANY);
	show_amount("One lookup among 10,000 regions", many.lookup, 250);
	show_ratio("The same, against 1,000", few.lookup, many.lookup, 1.4);
	show_amount("Bytes for a program's region", many.bytes, 256);
	show_ratio("insmod with 10,000 programs, against 1,000", few.insmod, many.insmod, 12);
	show_ratio("Reading `regions`, likewise", few.reading, many.reading, 12);
	keep_programs(0);
}

static unsigned int nr_filters;

static void keep_filters(unsigned int count)
{
	static int filters[FLOOD];

	while (nr_filters < count)
		filters[nr_filters++] = open_filtered_socket();
	while (nr_filters > count)
		close(filters[--nr_filters]);
	sleep(1);
}

#define FILTER_LINE	strlen("ffffffffc0000000 t bpf_classic_filter\t[bpf]\n")

struct reading {
	double whole, filters;
};

/*
 * Time the reading of all of /proc/kallsyms, and of the classic filters' lines alone.  Those lines
 * come last, so they are timed from the first read() that returns one.
 */
static struct reading read_kallsyms(void)
{
	int fd = open("/proc/kallsyms", O_RDONLY);
	double start = busy(), first_filter = 0;
	size_t filter_bytes = 0;
	char chunk[4096];
	ssize_t size;

	while ((size = read(fd, chunk, sizeof(chunk))) > 0) {
		if (!first_filter && memchr(chunk, '[', size) &&
		    memmem(chunk, size, "bpf_classic", strlen("bpf_classic")))
			first_filter = busy();
		filter_bytes += first_filter ? size : 0;
	}
	close(fd);
	must(!is_loaded("jitframe") || filter_bytes >= nr_filters * FILTER_LINE);
	return (struct reading){ busy() - start, busy() - first_filter };
}

static void bench_kallsyms(void)
{
	struct reading few, many;

	load("jitframe", "");
	keep_filters(2 * FEW);
	few = read_kallsyms();
	keep_filters(2 * MANY);
	many = read_kallsyms();
	unload("jitframe");
	settle();
	show_ratio("Reading /proc/kallsyms with 20,000 filters", read_kallsyms().whole, many.whole,
		   1.4);
	show_ratio("Their lines alone, against 2,000", few.filters, many.filters, 12);
	keep_filters(0);
}

static _Atomic double longest_wait;

/* It is due every millisecond, and goes before all ordinary tasks. */
static void *wake_often(void *unused)
{
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	for (;;) {
		double due = now() + 1e-3, late;

		usleep(1000);
		late = (now() - due) * 1e9;
		if (late > longest_wait)
			longest_wait = late;
	}
	return NULL;
}

static void show_longest_wait(const char *work)
{
	settle();
	show_amount(work, longest_wait, 10e6);
	longest_wait = 0;
}

/* Reading the features file runs an audit, and waits for it. */
static double time_audit(void)
{
	double start = busy();

	free(read_file(FEATURES));
	return busy() - start;
}

static _Atomic double longest_lock_wait;

/* Ask for the tracers' mutexes every 50 microseconds, ahead of all ordinary tasks. */
static void *lock_often(void *unused)
{
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	for (;;) {
		double wait = ask(JFB_LOCK, (struct jfb_call){}).time;

		if (wait > longest_lock_wait)
			longest_lock_wait = wait;
		usleep(50);
	}
	return NULL;
}

/* Measure an audit's whole cost, and how long it can keep a tracer waiting for a mutex. */
static void bench_audit(void)
{
	double few, many;
	pthread_t thread;

	load("jitframe", "");
	keep_filters(FLOOD);
	many = least_of(time_audit);
	must(!pthread_create(&thread, NULL, lock_often, NULL));
	settle();
	time_audit();
	must(!pthread_cancel(thread) && !pthread_join(thread, NULL));
	must(read_stat("regions") >= FLOOD && !count_faults_noticed());
	keep_filters(MANY);
	few = least_of(time_audit);
	unload("jitframe");
	show_ratio("An audit with 100,000 filters, against 10,000", few, many, 15);
	show_ratio("A tracer's longest wait for a mutex in an audit, against the whole audit", many,
		   longest_lock_wait, 0.01);
}

/* Anybody can make filters, so nothing may go through them all without a break. */
static void bench_flood(void)
{
	pthread_t thread;

	/* At its first use, the kernel parses its BTF. */
	load("jitframe", "");
	unload("jitframe");
	keep_filters(FLOOD);
	must(!pthread_create(&thread, NULL, wake_often, NULL));
	load("jitframe", "");
	show_longest_wait("Another task's longest wait at insmod, with 100,000 filters");
	must(read_stat("regions") >= FLOOD);
	show_longest_wait("The same, reading `stats`");
	unload("jitframe");
	show_longest_wait("The same, at rmmod");
	must(!pthread_cancel(thread) && !pthread_join(thread, NULL));
	bench_audit();
	keep_filters(0);
}

static bool churning;

static void *churn(void *unused)
{
	while (__atomic_load_n(&churning, __ATOMIC_RELAXED)) {
		close(load_long_program(10));
		usleep(1000);
	}
	return NULL;
}

static double children_time(void)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_CHILDREN, &usage));
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

/*
 * Return the CPU time that "jitframe resolve" takes for each frame, in the format of "perf script",
 * that is piped into it.
 */
static double resolve_frame(void)
{
	const uint64_t address = region_of(programs[0]).start;
	double start = children_time();
	FILE *pipe = popen("exec ./jitframe resolve >/dev/null", "w");
	unsigned int i;

	must(pipe);
	for (i = 0; i < 5 * FLOOD; i++)
		fprintf(pipe, "\t%" PRIx64 " [unknown] ([unknown])\n", address + i % 32);
	must(!pclose(pipe));
	return (children_time() - start) / i;
}

static void bench_resolve(void)
{
	pthread_t thread;
	double still;

	load("jitframe", "");
	keep_programs(FEW);
	while (read_stat("history_lost") < 1) {
		keep_programs(2 * FEW);
		keep_programs(FEW);
	}
	still = resolve_frame();
	churning = true;
	must(!pthread_create(&thread, NULL, churn, NULL));
	show_ratio("Resolving a frame while programs come and go, against while none do", still,
		   resolve_frame(), 2.00);
	__atomic_store_n(&churning, false, __ATOMIC_RELAXED);
	must(!pthread_join(thread, NULL));
	keep_programs(0);
	unload("jitframe");
}

#define VETH_GROUP	4242

/* Add the veth pairs whose numbers are @first to @last. */
static void add_veth_pairs(unsigned int first, unsigned int last)
{
	must(!shell("seq %u %u | sed 's/.*/link add jfa& group %d type veth peer jfb&/' | %s",
		    first, last, VETH_GROUP, "ip -batch -"));
	sleep(1);
}

static double time_command(const char *arguments)
{
	double start = children_time();

	must(!shell("exec ./jitframe %s >/dev/null", arguments));
	return children_time() - start;
}

/* In nanoseconds: half a second, or 500 million instructions under -icount shift=0. */
#define DEVICES_LIMIT	500e6

/*
 * To find where a BPF program is attached, the jitframe command queries every network device.
 * Measure how its CPU time grows with the number of devices.
 */
static void bench_devices(void)
{
	static const char *const commands[] = { "list", "export -" };
	double few[ARRAY_SIZE(commands)], many;
	unsigned int i;
	char work[96];

	if (shell("modprobe veth")) {
		printf("| `list` and `export`: skipped, as the guest has no veth | | | | |\n");
		return;
	}
	load("jitframe", "");
	keep_programs(1);
	add_veth_pairs(1, FEW / 20);
	time_command("list");
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		few[i] = time_command(commands[i]);
	add_veth_pairs(FEW / 20 + 1, FEW / 2);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		many = time_command(commands[i]);
		snprintf(work, sizeof(work), "`%s` with 1,000 veth devices", commands[i]);
		show_amount(work, many, DEVICES_LIMIT);
		snprintf(work, sizeof(work), "`%s` with 1,000 devices, against 100", commands[i]);
		show_ratio(work, few[i], many, 12);
	}
	must(!shell("ip link del group %d", VETH_GROUP));
	keep_programs(0);
	unload("jitframe");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} groups[] = {
		{ "traces", bench_traces }, { "programs", bench_programs },
		{ "attaching", bench_attaching }, { "seccomp", bench_seccomp },
		{ "scale", bench_scale }, { "kallsyms", bench_kallsyms }, { "flood", bench_flood },
		{ "resolve", bench_resolve }, { "samples", bench_samples },
		{ "devices", bench_devices },
	};
	unsigned int i, ran = 0;
	int arg;

	setvbuf(stdout, NULL, _IOLBF, 0);
	save_system();
	must(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * FLOOD, 2 * FLOOD }));
	load("jf_bench", "");
	device = open("/dev/jf_bench", O_RDONLY);

	printf("| Work | Stock | jitframe | Ratio | Target |\n|---|--:|--:|--:|---|\n");
	for (i = 0; i < ARRAY_SIZE(groups); i++) {
		for (arg = 1; arg < argc && strcmp(argv[arg], groups[i].name);)
			arg++;
		if (argc == 1 || arg < argc) {
			groups[i].run();
			ran++;
		}
	}
	close(device);
	restore_system();
	if (!ran)
		give_up("the groups are traces, programs, attaching, seccomp, scale, %s",
			"kallsyms, flood, resolve, samples and devices");
	return !!missed;
}
