// SPDX-License-Identifier: GPL-2.0
/*
 * Check the stack at every instruction of each kind of generated code.  The oracle, jf_oracle,
 * single-steps the code and compares the unwinder's result with a shadow stack.  Each workload is
 * stepped on the stock kernel, with jitframe loaded after the code was generated, and with jitframe
 * loaded before that, once for each value of hook=.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/tracers.h"
#include "lib/variants.h"
#include "lib/workloads.h"

#define SAMPLE	DEBUGFS "jitframe_sample"
#define VULNS	"/sys/devices/system/cpu/vulnerabilities/"

/*
 * Counts of distinct instructions.  A wrong stack inside a function that generated code has called
 * is counted against the call instruction.
 */
struct tally {
	unsigned int reached, wrong;
	unsigned int trusted_wrong;	/* the stack was wrong, but marked reliable */
	unsigned int unreliable;	/* the stack was right, but not marked reliable */
};

/*
 * With hook=kprobe, the kernel skips jitframe's kprobe while another kprobe's handler is running,
 * and the walk is the stock kernel's.  While this is set, such walks aren't counted as failures.
 */
static bool excuse_kprobes;

static void count(struct tally *tally, const struct jfo_record *record)
{
	unsigned int excused = excuse_kprobes ? record->in_kprobe : 0;

	tally->reached += record->place != JFO_CALLEE;
	tally->wrong += record->wrong > excused;
	/*
	 * Even a walk that is wrong and marked reliable is excused in a thunk, because stock Linux
	 * 6.1 takes a thunk for the end of the stack, and marks that walk reliable.
	 */
	tally->trusted_wrong += record->trusted_wrong > (record->place >= JFO_THUNK ? excused : 0);
	tally->unreliable += record->unreliable > excused && record->wrong <= excused;
}

/* Add up the @records whose place is from @first to @last, and whose ip is in [@start, @end). */
static struct tally tally_places(const struct jfo_record *records, enum jfo_place first,
				 enum jfo_place last, uint64_t start, uint64_t end)
{
	const struct jfo_record *record;
	struct tally tally = {};

	for (record = records; record < records + JFO_MAX_RECORDS; record++)
		if (record->steps && record->place >= first && record->place <= last &&
		    record->ip >= start && record->ip < end)
			count(&tally, record);
	return tally;
}

static struct tally tally_range(const struct jfo_record *records, uint64_t start, uint64_t end)
{
	return tally_places(records, JFO_GENERATED, JFO_CALLEE, start, end);
}

static struct tally tally_generated(const struct jfo_record *records)
{
	return tally_range(records, 0, UINT64_MAX);
}

static struct tally tally_thunks(const struct jfo_record *records, enum jfo_place last)
{
	return tally_places(records, JFO_THUNK, last, 0, UINT64_MAX);
}

static struct tally tally_all(const struct jfo_record *records)
{
	return tally_places(records, JFO_GENERATED, JFO_COMPILED_THUNK, 0, UINT64_MAX);
}

/* Single-step one run of @workload, and return the oracle's records of that run. */
static const struct jfo_record *observe(const struct workload *workload, struct running *r)
{
	must(!ioctl(oracle, JFO_RESET));
	workload->run(r);
	return read_records();
}

/* Print the tally @t for one @kind of code. scripts/coverage.sh parses these lines. */
static void report_kind(const char *when, const char *kind, struct tally t)
{
	if (t.reached)
		printf("# stepped %s %s reached %u wrong %u unreliable %u\n", when, kind, t.reached,
		       t.wrong, t.unreliable);
}

static void report(const char *when, const struct jfo_record *records, struct regions regions)
{
	const struct compiled_tally compiled = tally_compiled(records, JFO_COMPILED);
	const struct compiled_tally helpers = tally_compiled(records, JFO_HELPER);
	const struct region *region;

	for_each_region(region, regions)
		report_kind(when, region->kind, tally_places(records, JFO_GENERATED, JFO_GENERATED,
							     region->start, region->end));
	report_kind(when, "thunks", tally_thunks(records, JFO_COMPILED_THUNK));

	if (compiled.reached)
		printf("# compiled %s reached %u invented %u helpers reached %u wrong %u\n", when,
		       compiled.reached, compiled.wrong, helpers.reached, helpers.wrong);
}

/*
 * Print how many of @region's instructions were stepped.  Returns whether those included every
 * instruction that moves the stack pointer or the frame pointer, or leaves the region.
 */
static bool survey(const struct region *region)
{
	struct jfo_survey survey = {
		.start = region->start,
		.end = region->end,
		.one_exit = strcmp(region->kind, "bpf-prog") && strcmp(region->kind, "bpf-classic"),
	};

	/* A dispatcher has no frame, and its live code is followed by leftovers that never run. */
	if (!strcmp(region->kind, "bpf-dispatcher"))
		return true;
	must(!ioctl(oracle, JFO_SURVEY, &survey));
	printf("# reached %u of %u instructions in %s\n", survey.reached, survey.instructions,
	       region->name);
	if (survey.missed_frame_ops)
		printf("# missed %u instructions that move the frame, the first at +%#llx\n",
		       survey.missed_frame_ops, survey.first_missed - region->start);
	return !survey.missed_frame_ops;
}

/*
 * Expect every stack in @records to be right, and with ORC to be reliable too.  With frame pointers
 * the kernel marks no walk through an exception reliable, and a single step is an exception.
 */
static void expect_exact(struct __test_metadata *_metadata, const struct jfo_record *records)
{
	struct tally tally = tally_all(records);

	EXPECT_GT(tally_generated(records).reached, 0);
	EXPECT_EQ(tally.wrong, 0);
	EXPECT_EQ(tally.trusted_wrong, 0);
	if (!has_frame_pointers())
		EXPECT_EQ(tally.unreliable, 0);
	EXPECT_EQ(tally_places(records, JFO_COMPILED, JFO_HELPER, 0, UINT64_MAX).wrong, 0);
}

/*
 * Find the record in @records for the same instruction as @like, which is from another run, or
 * return NULL.  All compiled code shares the thunks, and the scheduler or an allocator may call
 * them in only one of the runs.  So two records of such a thunk match only if they saw the same
 * stacks.
 */
static const struct jfo_record *same_instruction(const struct jfo_record *records,
						 const struct jfo_record *like)
{
	unsigned int i;

	for (i = 0; like->steps && i < JFO_MAX_RECORDS; i++)
		if (records[i].ip == like->ip && records[i].place == like->place &&
		    (like->place != JFO_COMPILED_THUNK || records[i].paths == like->paths))
			return &records[i];
	return NULL;
}

/*
 * Compare jitframe's @records with the @stock kernel's.  Wherever the stock walk was right,
 * jitframe's must be right.  Wherever the stock walk was also reliable, jitframe's must be too.
 */
static void expect_no_worse(struct __test_metadata *_metadata, const struct jfo_record *stock,
			    const struct jfo_record *records)
{
	unsigned int i, compared = 0;

	for (i = 0; i < JFO_MAX_RECORDS; i++) {
		const struct jfo_record *ours = same_instruction(records, &stock[i]);

		compared += !!ours;
		if (ours && !stock[i].wrong)
			EXPECT_TRUE(!ours->wrong && (!ours->unreliable || stock[i].unreliable))
				TH_LOG("worse than the stock kernel at %llx", ours->ip);
	}
	EXPECT_GT(compared, 0);
}

/*
 * Single-step @workload with jitframe loaded.  Expect every stack to be exact, and every generated
 * instruction to lie in a region.  The regions are read first, because the run may free some code.
 */
static const struct jfo_record *check_run(struct __test_metadata *_metadata, const char *when,
					  const struct workload *workload, struct running *r)
{
	struct regions regions = read_regions();
	const struct jfo_record *records = observe(workload, r);
	unsigned int in_regions = 0, of_kind = 0, in_plts = 0;
	const struct region *region;

	report(when, records, regions);
	expect_exact(_metadata, records);

	for_each_region(region, regions) {
		unsigned int reached = tally_range(records, region->start, region->end).reached;
		bool dying = (workload->flags & ONCE) && !strcmp(region->kind, workload->kind) &&
			     strstr(region->kind, "trampoline");

		in_regions += reached;
		of_kind += strcmp(region->kind, workload->kind) ? 0 : reached;
		if (!strcmp(region->kind, "bpf-prog"))
			in_plts += tally_range(records, region->end - INSN_SIZE,
					       region->end).reached;
		if (reached && !dying)
			EXPECT_TRUE(survey(region));
	}
	EXPECT_GT(of_kind, 0);
	if (workload->flags & THROUGH_PLT)
		EXPECT_GT(in_plts, 0);
	EXPECT_EQ(in_regions, tally_generated(records).reached);
	return records;
}

/* Check @workload when jitframe, with the parameter @hook, is loaded before the code exists. */
static void check_birth(struct __test_metadata *_metadata, const char *hook,
			const struct workload *workload)
{
	struct running r;

	load("jitframe", hook);
	start_workload(workload, &r);
	check_run(_metadata, hook, workload, &r);
	stop_workload(workload, &r);
	EXPECT_EQ(read_stat("refused") + count_faults_noticed(), 0);
	unload("jitframe");
}

WORKLOAD_FIXTURE(workload, every_workload);

CASE_OF(workload, is_exact)
{
	const struct workload *workload = variant->workload;
	const struct jfo_record *stock, *found;
	struct regions regions;
	unsigned int faults;
	struct running r;
	struct tally tally;

	if (!can_run(workload))
		SKIP(return, "%s", why_cannot_run(workload));
	if (workload->flags & MASKS_STEP)
		SKIP(return, "this CPU's kprobes mask the single step");
	open_oracle();
	start_workload(workload, &r);

	/* jitframe is loaded only to list the regions.  The first run is on the stock kernel. */
	load("jitframe", "");
	regions = read_regions();
	unload("jitframe");
	stock = observe(workload, &r);
	report("stock", stock, regions);
	tally = tally_generated(stock);
	faults = tally.wrong;
	if (!has_frame_pointers())
		faults += tally.unreliable;
	EXPECT_EQ(!faults,
		  !!(workload->flags &
		     (has_frame_pointers() ? STOCK_FP_IS_RIGHT : STOCK_IS_RIGHT)));

	if (workload->flags & ONCE) {
		stop_workload(workload, &r);
		start_workload(workload, &r);
	}
	write_file("/sys/module/jf_oracle/parameters/explain", "2");
	log_mark();
	load("jitframe", "");
	found = check_run(_metadata, "found", workload, &r);
	/*
	 * A ONCE workload was restarted, so its code may be at other addresses and can't be
	 * compared. check_run() has still required it to be exact.
	 */
	if (!(workload->flags & ONCE))
		expect_no_worse(_metadata, stock, found);

	stop_workload(workload, &r);
	check_birth(_metadata, "hook=auto", workload);
#ifdef __x86_64__
	check_birth(_metadata, "hook=ftrace", workload);
	excuse_kprobes = true;
	write_file("/sys/module/jf_oracle/parameters/explain", "0");
	check_birth(_metadata, "hook=kprobe", workload);
#endif
	if (!__test_passed(_metadata))
		fputs(log_since_mark(), stdout);
}

#ifdef __x86_64__
static const struct jfo_record *observe_with(const char *parameters, const char *name)
{
	const struct workload *workload = workload_named(name);
	const struct jfo_record *records;
	struct running r;

	if (oracle < 0)
		open_oracle();
	load("jitframe", parameters);
	start_workload(workload, &r);
	records = observe(workload, &r);
	stop_workload(workload, &r);
	return records;
}

static bool has_indirect_thunks(void)
{
	char *its = access(VULNS "indirect_target_selection", F_OK) ? "" :
		    read_file(VULNS "indirect_target_selection");

	return contains(read_file(VULNS "spectre_v2"), "Retpolines") || contains(its, "thunks");
}

/*
 * Count the instructions that were stepped in thunks entered from generated code.  The thunk for
 * call depth tracking branches on a counter that each interrupt changes, so its path differs
 * between runs, and only its first instruction is counted.
 */
static unsigned int count_steady_thunks(const struct jfo_record *records)
{
	const char *name = symbol_address("__x86_return_skl") ? "__x86_return_skl" :
			   "call_depth_return_thunk";
	const uint64_t start = symbol_address(name), end = start ? symbol_end(name) : 0;

	return tally_thunks(records, JFO_THUNK).reached -
	       tally_places(records, JFO_THUNK, JFO_THUNK, start + 1, end).reached;
}

/* The "tail_calls" workload has an indirect tail call, which goes through a thunk. */
CASE(thunks_are_judged_and_fixed)
{
	const struct workload *workload = workload_named("tail_calls");
	const struct jfo_record *stock, *ours;
	struct running r;

	if (!has_indirect_thunks())
		SKIP(return, "the kernel uses neither retpolines nor ITS thunks");
	open_oracle();
	start_workload(workload, &r);
	stock = observe(workload, &r);
	load("jitframe", "");
	ours = observe(workload, &r);
	stop_workload(workload, &r);

	expect_exact(_metadata, ours);
	EXPECT_GT(tally_thunks(stock, JFO_THUNK).wrong, 0);
	EXPECT_GT(tally_thunks(stock, JFO_COMPILED_THUNK).wrong,
		  tally_thunks(stock, JFO_THUNK).wrong);
	EXPECT_EQ(count_steady_thunks(ours), count_steady_thunks(stock));
	EXPECT_GT(read_stat("hits_in_thunks"), 0);
}

/* Make the kernel create its XDP dispatcher, and return the dispatcher's end address. */
static uint64_t end_of_dispatcher(void)
{
	const struct workload *workload = workload_named("xdp");
	const unsigned int programs = count_regions("bpf-prog");
	struct running r;

	start_workload(workload, &r);
	stop_workload(workload, &r);
	must(eventually(PATIENCE, count_regions("bpf-prog") <= programs));
	return region_named(read_regions(), "bpf_dispatcher_xdp")->end;
}

/*
 * Make the kernel put its next BPF trampoline at @addr, which is in one of the packs that hold BPF
 * code.  New code goes into the lowest gap that fits, so fill the gaps below @addr with ever
 * shorter programs.  The programs stay loaded until the case ends.  If the page from @addr on isn't
 * free, skip the case.
 */
static void fill_gaps_below(uint64_t addr)
{
	const struct regions regions = read_regions();
	const struct region *region;
	unsigned int length;
	int fd;

	for_each_region(region, regions)
		if (region->start - addr < getpagesize())
			skip_case("other code is in the place where the trampoline must go");
	for (length = 512; length >= 2; length /= 4) {
		do {
			fd = load_long_program(length);
			must(fd >= 0);
		} while (region_of(fd).start - addr >= getpagesize());
		free_program(fd);
	}
}

/*
 * Attach the fexit program "on_exit" to PROBED, with its trampoline at @addr.  free_program()
 * returns just before the kernel has freed the program's memory, so the first try may miss @addr.
 */
static struct programs attach_fexit_at(uint64_t addr)
{
	struct programs programs = load_to_attach("tracing", "on_exit", PROBED, 0);
	const struct bpf_program *program;
	unsigned int tries;
	uint64_t start;

	program = bpf_object__find_program_by_name(programs.object, "on_exit");
	fill_gaps_below(addr);
	for (tries = 0; tries < 3; tries++) {
		programs.link = bpf_program__attach(program);
		must(programs.link);
		start = youngest_region("bpf-trampoline").start;
		if (start == addr)
			return programs;
		bpf_link__destroy(programs.link);
		must(eventually(PATIENCE, !has_region_at(start)));
	}
	give_up("the kernel put the trampoline at %#lx, and not at %#lx", start, addr);
}

/*
 * Put an fexit trampoline directly after the XDP dispatcher, and a function tracer on the traced
 * function too.  ftrace then enters the trampoline by returning to its first byte.  That address
 * must not be taken for the return address of a call at the end of the dispatcher.
 */
CASE(trampoline_after_the_dispatcher_is_exact)
{
	struct running r = {};
	uint64_t end;

	if (!packs_trampolines())
		SKIP(return, "each BPF trampoline has a page of its own");
	open_oracle();
	load("jitframe", "");
	end = end_of_dispatcher();
	start_tracer("function", PROBED);
	r.first = attach_fexit_at(end);

	write_file("/sys/module/jf_oracle/parameters/explain", "2");
	log_mark();
	expect_exact(_metadata, observe(workload_named("fexit_and_tracer"), &r));
	if (!__test_passed(_metadata))
		fputs(log_since_mark(), stdout);
	stop_tracers();
}

CASE(modes_kprobe_alone_is_skipped_in_a_kprobe)
{
	EXPECT_GT(tally_generated(observe_with("hook=kprobe", "kprobe_program")).wrong, 0);
	EXPECT_EQ(read_stat("hook_ftrace"), 0);
	EXPECT_GT(read_stat("kprobe_skipped"), 0);
}

/*
 * Step the workload @name on the stock kernel and with cautious=1.  Expect cautious mode to make
 * every stack right, but to leave unreliable each walk that the stock kernel found unreliable.
 * Returns the number of such instructions in generated code and its callees.
 */
static unsigned int expect_same_trust(struct __test_metadata *_metadata, const char *name)
{
	const struct workload *workload = workload_named(name);
	const struct jfo_record *stock, *cautious, *ours;
	unsigned int i, unreliable = 0;
	struct running r;

	start_workload(workload, &r);
	stock = observe(workload, &r);
	load("jitframe", "");
	write_file(CAUTIOUS, "1");
	cautious = observe(workload, &r);
	EXPECT_EQ(tally_generated(cautious).wrong, 0);
	expect_no_worse(_metadata, stock, cautious);

	for (i = 0; i < JFO_MAX_RECORDS; i++) {
		ours = stock[i].unreliable ? same_instruction(cautious, &stock[i]) : NULL;
		if (ours)
			EXPECT_GT(ours->unreliable, 0);
		unreliable += ours && ours->place < JFO_THUNK;
	}

	write_file(CAUTIOUS, "0");
	expect_exact(_metadata, observe(workload, &r));
	stop_workload(workload, &r);
	unload("jitframe");
	return unreliable;
}

/* With cautious=1, exactly the walks that are unreliable on the stock kernel stay unreliable. */
CASE(modes_cautious_adds_no_trust)
{
	open_oracle();
	EXPECT_GT(expect_same_trust(_metadata, "fexit_on_program"), 0);
	EXPECT_GT(expect_same_trust(_metadata, "fexit_on_syscall"), 0);
	expect_same_trust(_metadata, "function_tracer");
}
#endif

/* Single-step a read of the sample module's file, which runs the sample's generated code. */
static const struct jfo_record *observe_sample(const char *parameters)
{
	char text[4096];
	int fd;

	open_oracle();
	load("jitframe", "");
	load("jitframe_sample", parameters);
	fd = open(SAMPLE, O_RDONLY);
	must(step(SYS_read, fd, (uintptr_t)text, sizeof(text)) >= 0);
	close(fd);
	return read_records();
}

static void expect_exact_sample(struct __test_metadata *_metadata, const char *parameters)
{
	const struct jfo_record *records = observe_sample(parameters);
	const struct region *region = region_named(read_regions(), "sample_generated");

	ASSERT_NE(region, NULL);
	expect_exact(_metadata, records);
	EXPECT_EQ(tally_range(records, region->start, region->end).reached, 8);
}

CASE(sample_explicit_rows_are_exact)
{
	expect_exact_sample(_metadata, "layout=explicit");
}

CASE(sample_derived_rows_are_exact)
{
	expect_exact_sample(_metadata, "layout=derived");
}

CASE(sample_unregistered_is_not)
{
	EXPECT_GT(tally_generated(observe_sample("layout=none")).wrong, 0);
}

CASE(sample_a_broken_layout_is_caught)
{
	EXPECT_GT(tally_generated(observe_sample("layout=wrong")).wrong, 0);
}

TEST_HARNESS_MAIN
