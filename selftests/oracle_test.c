// SPDX-License-Identifier: GPL-2.0
/*
 * Single-step each kind of generated code under the oracle: on the stock kernel, with
 * jitframe loaded after the code was made, and with it loaded before, for each hook=.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/variants.h"
#include "lib/workloads.h"

#define SAMPLE	DEBUGFS "jitframe_sample"
#define VULNS	"/sys/devices/system/cpu/vulnerabilities/"

/* Counts of distinct instructions.  A fault in a callee counts against its call. */
struct tally {
	unsigned int reached, wrong, trusted_wrong;
	unsigned int unreliable;	/* but right */
};

/* With hook=kprobe, a walk is the stock kernel's while another kprobe is running. */
static bool excuse_kprobes;

static void count(struct tally *tally, const struct jfo_record *record)
{
	unsigned int excused = excuse_kprobes ? record->in_kprobe : 0;

	tally->reached += record->place != JFO_CALLEE;
	tally->wrong += record->wrong > excused;
	/* Stock 6.1 takes a thunk for the end of the stack, and trusts that. */
	tally->trusted_wrong += record->trusted_wrong > (record->place >= JFO_THUNK ? excused : 0);
	tally->unreliable += record->unreliable > excused && record->wrong <= excused;
}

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

static const struct jfo_record *observe(const struct workload *workload, struct running *r)
{
	must(!ioctl(oracle, JFO_RESET));
	workload->run(r);
	return read_records();
}

/* scripts/coverage.sh adds these lines up. */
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

/* Say how much of @region ran.  Returns whether that was all its prologues and exits. */
static bool survey(const struct region *region)
{
	struct jfo_survey survey = {
		.start = region->start,
		.end = region->end,
		.one_exit = strcmp(region->kind, "bpf-prog") && strcmp(region->kind, "bpf-classic"),
	};

	/* It has no frame, and stale code follows the live. */
	if (!strcmp(region->kind, "bpf-dispatcher"))
		return true;
	must(!ioctl(oracle, JFO_SURVEY, &survey));
	printf("# reached %u of %u instructions in %s\n", survey.reached, survey.instructions,
	       region->name);
	if (survey.missed_frame_ops)
		printf("# missed %u that move the frame, first at +%#llx\n",
		       survey.missed_frame_ops, survey.first_missed - region->start);
	return !survey.missed_frame_ops;
}

/* With frame pointers the kernel trusts no walk through an exception, such as ours. */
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
 * All compiled code shares the thunks, and the scheduler or an allocator may add callers to one
 * run.  The verdicts of two runs on such a thunk compare only if they had the same stacks.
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

/* Where the stock kernel is right, so are we; and where it is reliable too, so are we. */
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

/* The regions are read before the run, which may end some. */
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

	/* The module only names the addresses here, and is gone before the run. */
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
	/* Code that runs only once is now at other addresses, and is held to be exact instead. */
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
 * The instructions reached in the thunks that generated code enters.  That of call-depth tracking
 * branches on a count that each interrupt changes, so only its entry is counted.
 */
static unsigned int count_steady_thunks(const struct jfo_record *records)
{
	const char *name = symbol_address("__x86_return_skl") ? "__x86_return_skl" :
			   "call_depth_return_thunk";
	const uint64_t start = symbol_address(name), end = start ? symbol_end(name) : 0;

	return tally_thunks(records, JFO_THUNK).reached -
	       tally_places(records, JFO_THUNK, JFO_THUNK, start + 1, end).reached;
}

/* An indirect tail call goes through a thunk. */
CASE(thunks_are_judged_and_mended)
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

CASE(modes_kprobe_alone_is_skipped_in_a_kprobe)
{
	EXPECT_GT(tally_generated(observe_with("hook=kprobe", "kprobe_program")).wrong, 0);
	EXPECT_EQ(read_stat("hook_ftrace"), 0);
	EXPECT_GT(read_stat("kprobe_skipped"), 0);
}

/* Returns at how many instructions the stock kernel unreliable its walk. */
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

/* Cautious mode doubts the walks that the stock kernel doubts, and no others. */
CASE(modes_cautious_adds_no_trust)
{
	open_oracle();
	EXPECT_GT(expect_same_trust(_metadata, "fexit_on_program"), 0);
	EXPECT_GT(expect_same_trust(_metadata, "fexit_on_syscall"), 0);
	expect_same_trust(_metadata, "function_tracer");
}
#endif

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
