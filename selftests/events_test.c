// SPDX-License-Identifier: GPL-2.0
/*
 * Loading the module makes nothing worse for other tracers.  While stacks are being taken, each
 * kind of tracer must count the same events with jitframe as it does on the stock kernel.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "modules/sampler_uapi.h"

#define EVENTS		200
#define TEXT_OF(name)	#name
#define NAME_OF(macro)	TEXT_OF(macro)

/* Start a process that takes stacks through a classic filter on CPU 0, until it is killed. */
static pid_t start_taking_stacks(void)
{
	pid_t pid;

	load("jf_target", "");
	target("ftrace skb_get_poff");
	pid = must_fork();
	if (!pid) {
		run_on_cpu(0);
		target("catch");
		for (;;)
			send_through_filter();
	}
	run_on_cpu(1);
	must(eventually(PATIENCE, contains(read_file("/dev/jf_target"), "skb_get_poff")));
	return pid;
}

static void stop_taking_stacks(pid_t pid)
{
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
}

/*
 * Have jf_sampler call JFS_EVENT EVENTS times, from the interrupts or NMIs that @command selects,
 * while CPU 0 is taking stacks.  Returns how many of those calls @counter saw.
 */
static unsigned long count_events(const struct counter *counter, unsigned long command)
{
	int sampler;

	load("jf_sampler", "");
	sampler = open("/dev/jf_sampler", O_RDONLY);
	take_count(counter);
	must(!ioctl(sampler, command, EVENTS));
	close(sampler);
	return take_count(counter);
}

static void expect_all_events(struct __test_metadata *_metadata, const struct counter *counter)
{
	EXPECT_EQ(count_events(counter, JFS_EVENTS_IN_IRQS), EVENTS);
	if (SENDS_NMIS)
		EXPECT_EQ(count_events(counter, JFS_EVENTS_IN_NMIS), EVENTS);
}

FIXTURE(tracer) {};
FIXTURE_SETUP(tracer)
{
	ALLOW_SKIPS();
	swap_number(HARDEN, 0);
}

FIXTURE_TEARDOWN_PARENT(tracer) { end_case(); }

FIXTURE_VARIANT(tracer) {
	enum tracer tracer;
};

FIXTURE_VARIANT_ADD(tracer, kprobe) { KPROBE };
FIXTURE_VARIANT_ADD(tracer, kretprobe) { KRETPROBE };
FIXTURE_VARIANT_ADD(tracer, fentry) { FENTRY };
FIXTURE_VARIANT_ADD(tracer, function) { FUNCTION_TRACER };

CASE_OF(tracer, loses_no_event_that_interrupts_a_stack_trace)
{
	struct counter counter = { variant->tracer, NAME_OF(JFS_EVENT) };
	const char *const hooks[] = HOOKS;
	unsigned int i;
	pid_t taker;

	start_counter(&counter);
	taker = start_taking_stacks();
	expect_all_events(_metadata, &counter);
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		load("jitframe", hooks[i]);
		expect_all_events(_metadata, &counter);
		EXPECT_TRUE(eventually(PATIENCE,
				       has_frames(read_file("/dev/jf_target"), IN_FILTER)));
		unload("jitframe");
	}
	stop_taking_stacks(taker);
}

/* A line of kprobe_profile has the event's name, its hits and its misses. */
static void read_profile(long *hits, long *misses)
{
	const char *line = strstr(read_file(TRACEFS "kprobe_profile"), " probe ");

	must(line && sscanf(line, " probe %ld %ld", hits, misses) == 2);
}

static bool has_been_hit(long times)
{
	long hits, misses;

	read_profile(&hits, &misses);
	return hits >= times;
}

CASE(a_kprobe_event_on_the_timer_interrupt_misses_nothing)
{
	long hits, misses;
	pid_t taker;

	load("jitframe", "");
	taker = start_taking_stacks();
	must(!mkdir(INSTANCE, 0700));
	write_file(TRACEFS "kprobe_events", "p:jitframe/probe hrtimer_interrupt");
	write_file(PROBE_EVENT "enable", "1");
	ASSERT_TRUE(eventually(PATIENCE, has_been_hit(600)));
	read_profile(&hits, &misses);
	EXPECT_EQ(misses, 0);
	stop_taking_stacks(taker);
}

#ifdef __x86_64__
/*
 * The default hook has a gate on kprobe_ftrace_handler(): an ftrace trampoline that does the work
 * of jitframe's kprobe and skips the kernel's dispatch.  In the next two cases, another tracer
 * keeps that gate from taking its fastest path.
 */
CASE(no_event_is_lost_while_the_kprobe_handler_is_traced)
{
	struct counter counter = { KPROBE, NAME_OF(JFS_EVENT) };
	struct counter other = { FEXIT, "kprobe_ftrace_handler" };
	const pid_t taker = start_taking_stacks();

	load("jitframe", "");
	start_counter(&counter);
	start_counter(&other);
	expect_all_events(_metadata, &counter);
	EXPECT_GT(take_count(&other), 2 * EVENTS);
	stop_taking_stacks(taker);
}

CASE(no_event_is_lost_after_a_kprobe_has_left_the_unwinder)
{
	struct counter counter = { KPROBE, NAME_OF(JFS_EVENT) };
	struct counter other = { KPROBE, UNWINDER_SITE };
	const pid_t taker = start_taking_stacks();

	load("jitframe", "");
	start_counter(&other);
	EXPECT_TRUE(eventually(PATIENCE, take_count(&other)));
	stop_counter(&other);
	start_counter(&counter);
	expect_all_events(_metadata, &counter);
	stop_taking_stacks(taker);
}
#endif

/* The address of a BPF program, for the actions below. */
static uint64_t program;

/* Each action from here on makes the kernel call functions that jitframe replaces or skips. */
static void read_parents_stack(void)
{
	free(read_proc(getppid(), "stack"));
}

static void name_program(void)
{
	target("name %lx", program);
	must(contains(read_file("/dev/jf_target"), "bpf_prog_"));
}

static void list_symbols(void)
{
	free(read_added_symbols());
}

static void trace_from_program(void)
{
	target("trace-from %lx", program);
}

#ifdef __x86_64__
static void trace_from_function(void)
{
	target("trace-from %lx", symbol_address(PROBED));
}
#else
static void trace_from_here(void)
{
	target("catch");
	call_getpgid();
}

static void callchain_from_program(void)
{
	target("callchain-from %lx", program);
}

static void dump_from_program(void)
{
	target("dump-from %lx", program);
}
#endif

/* The functions that jitframe replaces or skips, each with an action that calls it. */
static const struct subject {
	const char *function;
	void (*action)(void);
	bool may_gain;	/* jitframe adds symbols for the action to list, and so adds calls */
	bool one_more;	/* it is called for each frame, and jitframe's replacement adds a frame */
} subjects[] = {
	{ "__bpf_address_lookup", name_program },
	{ "bpf_address_lookup", name_program },
	{ "arch_kprobe_get_kallsym", list_symbols, true },
#ifdef __x86_64__
	{ "__kernel_text_address", read_parents_stack },
	{ "kernel_text_address", read_parents_stack },
	{ "is_bpf_text_address", read_parents_stack },
	{ "__unwind_start", trace_from_program },
	{ "__unwind_start", trace_from_function },
#else
	{ "stack_trace_save", trace_from_here },
	{ "stack_trace_consume_entry", trace_from_here, .one_more = true },
	{ "stack_trace_consume_entry", trace_from_program },
	{ "stack_trace_save_tsk", read_parents_stack },
	{ "in_sched_functions", read_parents_stack },
	{ "stack_trace_save_regs", trace_from_program },
	{ "perf_callchain_kernel", callchain_from_program },
	{ "callchain_trace", callchain_from_program },
	{ "dump_backtrace", dump_from_program },
	{ "dump_backtrace_entry", dump_from_program },
#endif
};

static bool has_inlined_dump_entry(void)
{
	return symbol_address("dump_backtrace") && !symbol_address("dump_backtrace_entry");
}

/*
 * Return the number of events that @counter sees during @action.  With KASAN each allocation takes
 * a stack, which can add events, so this takes the minimum of several tries.
 */
static unsigned long count_during(const struct counter *counter, void (*action)(void))
{
	unsigned long least = -1, count;
	unsigned int try;

	for (try = 0; try < 4; try++) {
		take_count(counter);
		action();
		count = take_count(counter);
		least = MIN(least, count);
	}
	return least;
}

/*
 * Count the calls of @subject's function during its action, with @tracer at @offset.  Returns 0 if
 * the kernel has no such function, or doesn't let the tracer attach there.
 */
static unsigned long count_subject(const struct subject *subject, enum tracer tracer,
				   unsigned int offset)
{
	struct counter counter = { tracer, subject->function, offset, gettid() };
	unsigned long count;

	if (!symbol_address(subject->function) || !try_start_counter(&counter))
		return 0;
	count = count_during(&counter, subject->action);
	stop_counter(&counter);
	return count;
}

/* Return the offset of the first instruction after @function's ftrace call site. */
static unsigned int after_site(const char *function)
{
	uint32_t first = 0;

	if (symbol_address(function))
		read_kernel(&first, symbol_address(function), sizeof(first));
	return SITE_END(first);
}

/* Set up the actions.  jitframe is loaded only to learn the address of the BPF program. */
static void prepare_subjects(void)
{
	load("jf_target", "");
	target("ftrace security_task_getpgid");
	load("jitframe", "");
	program = region_of(load_long_program(2)).start;
	unload("jitframe");
}

/*
 * A kprobe is put inside each function, after the ftrace call site, where it would miss a call that
 * jitframe had redirected.  The other tracers attach to the function's entry.
 */
CASE_OF(tracer, counts_the_same_in_code_that_is_replaced_or_skipped)
{
	unsigned long stock[ARRAY_SIZE(subjects)], ours;
	unsigned int offsets[ARRAY_SIZE(subjects)] = {}, i, compared = 0;

	prepare_subjects();
	for (i = 0; i < ARRAY_SIZE(subjects); i++) {
		if (variant->tracer == KPROBE)
			offsets[i] = after_site(subjects[i].function);
		stock[i] = count_subject(&subjects[i], variant->tracer, offsets[i]);
	}
	load("jitframe", "");
	for (i = 0; i < ARRAY_SIZE(subjects); i++) {
		if (!stock[i])
			continue;
		compared++;
		ours = count_subject(&subjects[i], variant->tracer, offsets[i]);
		EXPECT_TRUE(subjects[i].may_gain ? ours >= stock[i] :
						   ours == stock[i] + subjects[i].one_more)
			TH_LOG("%s: %lu events, against %lu on the stock kernel",
			       subjects[i].function, ours, stock[i]);
	}
	/*
	 * A kernel may have only one of bpf_address_lookup() and __bpf_address_lookup(), and clang
	 * may have inlined dump_backtrace_entry().
	 */
	EXPECT_GE(compared, ARRAY_SIZE(subjects) - 1 - has_inlined_dump_entry());
}

/*
 * jitframe checks for tracers of the functions that it skips during module init, and again shortly
 * after the kernel patches one of those functions.  Test a tracer that is found in each way.
 */
CASE(a_tracer_keeps_its_events_whenever_it_came)
{
	struct counter counter = { KPROBE, SKIPPED_CALLEE, .pid = gettid() };
	unsigned long stock;

	start_counter(&counter);
	stock = count_during(&counter, read_parents_stack);
	ASSERT_GT(stock, 0);
	load("jitframe", "");
	EXPECT_EQ(count_during(&counter, read_parents_stack), stock);
	stop_counter(&counter);
	sleep(1);
	start_counter(&counter);
	sleep(1);
	EXPECT_EQ(count_during(&counter, read_parents_stack), stock);
}

#ifdef __x86_64__
/*
 * The kprobe event records the argument of __kernel_text_address().  Even though jitframe hooks
 * that function, the event must show the real return address in the filter.
 */
CASE_OF(unhardened, a_tracer_of_the_text_check_sees_the_true_address)
{
	char argument[32];
	char *trace;

	must(!mkdir(INSTANCE, 0700));
	write_file(TRACEFS "kprobe_events", "p:jitframe/probe __kernel_text_address at=$arg1:x64");
	write_file(PROBE_EVENT "enable", "1");
	load("jitframe", "");
	load("jf_target", "");
	target("ftrace skb_get_poff");
	trace = catch_trace(send_through_filter);
	write_file(PROBE_EVENT "enable", "0");
	ASSERT_TRUE(expect_frames(trace, IN_FILTER));
	snprintf(argument, sizeof(argument), "at=%#lx", youngest_region("bpf-classic").start +
		 strtoul(strchr(strstr(trace, "bpf_classic_filter"), '+'), NULL, 16));
	EXPECT_TRUE(contains(read_file(INSTANCE "trace"), argument));
}

/*
 * Expect the "text" feature to be on or off, as @on says, and a walk through a classic filter to
 * agree.  While the feature is off, the walk stops at the filter, as on the stock kernel.
 */
static void expect_text_feature(struct __test_metadata *_metadata, bool on)
{
	EXPECT_TRUE(eventually(PATIENCE, feature_is("text", on ? "on" : "off")));
	if (on) {
		EXPECT_TRUE(expect_reliable(catch_trace(send_through_filter), IN_FILTER));
		return;
	}
	EXPECT_FALSE(is_reliable(catch_trace(send_through_filter)));
	jitframe("doctor");
	EXPECT_TRUE(printed("features +text is off, .* fexit program is on __kernel_text_address"));
}

/*
 * jitframe redirects __kernel_text_address() without FTRACE_OPS_FL_IPMODIFY.  So an fexit program
 * or a live patch can still attach there, and then overrides the redirection.
 */
CASE(features_and_doctor_report_an_overridden_redirection)
{
	struct counter fentry = { FENTRY, "__kernel_text_address" };
	struct counter fexit = { FEXIT, "__kernel_text_address" };

	load("jitframe", "");
	load("jf_target", "");
	target("ftrace skb_get_poff");
	start_counter(&fentry);
	expect_text_feature(_metadata, true);
	start_counter(&fexit);
	expect_text_feature(_metadata, false);
	stop_counter(&fexit);
	stop_counter(&fentry);
	expect_text_feature(_metadata, true);

	load("jf_wrap", "targets=__kernel_text_address");
	ASSERT_TRUE(transition_ends("jf_wrap"));
	expect_text_feature(_metadata, false);
	unload("jf_wrap");
	expect_text_feature(_metadata, true);
}
#else
CASE(a_kprobe_inside_stack_trace_save_tsk_fires)
{
	struct counter counter = { KPROBE, "stack_trace_save_tsk", 32, gettid() };

	load("jitframe", "");
	start_counter(&counter);
	EXPECT_TRUE(has_frames(read_file("/proc/1/stack"), ENTRY));
	EXPECT_EQ(take_count(&counter), 1);
	EXPECT_TRUE(feature_is("traces", "proven"));
}

static bool dump_has_the_caller(void)
{
	log_mark();
	dump_from_program();
	return has_frames(log_since_mark(), "bpf_prog_* run* target_write");
}

/*
 * While dump_backtrace_entry() is traced, the kernel's dump_backtrace() must run.  Running
 * jitframe's version as well would print the dump twice, so jitframe turns the "dumps" feature off.
 */
CASE_OF(unhardened, features_and_doctor_report_that_dumps_are_left_to_a_tracer)
{
	struct counter counter = { FENTRY, "dump_backtrace_entry" };

	if (has_inlined_dump_entry())
		counter = (struct counter){ KPROBE, "dump_backtrace",
					    after_site("dump_backtrace") };
	prepare_subjects();
	load("jitframe", "");
	EXPECT_TRUE(dump_has_the_caller());

	start_counter(&counter);
	EXPECT_FALSE(dump_has_the_caller());
	EXPECT_TRUE(feature_is("dumps", "off"));
	jitframe("doctor");
	EXPECT_TRUE(printed("features +dumps is off, .* is tracing %s\\b", counter.function));

	stop_counter(&counter);
	EXPECT_TRUE(eventually(PATIENCE, feature_is("dumps", "on")));
	EXPECT_TRUE(dump_has_the_caller());
}
#endif

TEST_HARNESS_MAIN
