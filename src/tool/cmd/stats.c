// SPDX-License-Identifier: GPL-2.0
/* jitframe stats: explain the counters in the module's stats file, once or at intervals. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/input/features.h"
#include "tool/input/source.h"

#define ROWS_A_PAGE	22

/*
 * The headings under which counters are printed.  A PART counter counts a subset of the events of
 * the entry before it in counters[], so it is printed under that entry and left out of totals.
 * AS_STOCK counts the UNWOUND frames whose caller the kernel would have found by itself.
 */
enum group { UNWOUND, PART, AS_STOCK, MISSED, CODE, TROUBLE, NR_GROUPS };

static const char *const group_names[NR_GROUPS] = {
	"unwound", "of those", "same", "missed", "code", "trouble",
};

static const struct counter {
	const char *name;
	enum group group;
	const char *words;
} counters[] = {
	{ "hits", UNWOUND, "frames were unwound with jitframe's unwind data" },
	{ "hits_unreliable", PART, "were in a kprobe's code, and left the trace unreliable" },
	{ "hits_in_thunks", UNWOUND, "frames were unwound out of an interrupted thunk" },
	{ "compiled_mended", UNWOUND, "callers were found for compiled code that had no frame" },
	{ "hits_at_return_hooks", UNWOUND, "callers were found behind a return probe" },
	{ "hits_as_stock", AS_STOCK, "of all those frames have the caller that the kernel finds" },
	{ "miss_return_hook", MISSED, "stack traces were cut short by a return probe" },
	{ "miss_no_region", MISSED, "frames were near registered code, but outside it" },
	{ "miss_unknown_row", MISSED, "frames had an unknown stack layout: run 'jitframe doctor'" },
	{ "miss_ambiguous", MISSED, "return addresses lay between regions whose layouts differ" },
	{ "miss_no_regs", MISSED, "frames needed a register that the unwinder didn't have" },
	{ "miss_bad_stack", MISSED, "frames had unwind data that pointed outside the stack" },
	{ "miss_rcu_idle", MISSED, "frames were skipped because RCU wasn't watching" },
	{ "miss_cautious", MISSED, "frames were left to the kernel by cautious=1" },
	{ "miss_stopped", MISSED, "frames were skipped because the unwinder hook was off" },
	{ "compiled_outside", MISSED, "samples were in entry or init code, or in no function" },
	{ "compiled_unsettled", MISSED, "samples were in compiled code whose frame was unclear" },
	{ "compiled_too_long", MISSED, "samples were in compiled code that took too long to read" },
	{ "kprobe_skipped", MISSED, "unwinder steps skipped our kprobe: use hook=ftrace" },
	{ "births", CODE, "regions were added" },
	{ "deaths", CODE, "regions were removed" },
	{ "history_lost", CODE, "freed regions have been dropped from the history" },
	{ "refused", TROUBLE, "calls to jitframe's API were refused: dmesg says why" },
	{ "no_memory", TROUBLE, "allocations failed" },
	{ "missed_births", TROUBLE, "regions were missed when created, and found by a rescan" },
	{ "missed_deaths", TROUBLE, "regions were still registered after their code was freed" },
	{ "stuck_pending", TROUBLE, "regions had no unwind data until a rescan derived it" },
};

#define for_each_counter(each) for (each = counters; each < counters + ARRAY_SIZE(counters); each++)

/* The text of the stats file at both ends of an interval.  @before is NULL for module init. */
struct period {
	const char *before, *after;
};

static uint64_t count_in(struct period period, const char *name)
{
	uint64_t first = stat_value(period.before, name), last = stat_value(period.after, name);

	return last >= first ? last - first : last;
}

static uint64_t total_in(struct period period, enum group group)
{
	const struct counter *counter;
	uint64_t total = 0;

	for_each_counter(counter)
		total += counter->group == group ? count_in(period, counter->name) : 0;
	return total;
}

/* Count the frames whose caller would have been missing or wrong without jitframe. */
static uint64_t fixed_in(struct period period)
{
	const uint64_t unwound = total_in(period, UNWOUND), same = total_in(period, AS_STOCK);

	/* The module reads its counters one by one, while they may be changing. */
	return unwound > same ? unwound - same : 0;
}

/* Print the names of those @features that are off, or null if @features is NULL. */
static void put_features_off(const struct feature *features)
{
	if (!features) {
		json_string("features_off", NULL);
		return;
	}
	json_open("features_off", '[');
	for (; features->name; features++)
		if (features->off)
			json_string(NULL, features->name);
	json_close(']');
}

static void put_json(struct period period)
{
	/* An export has no copy of the features file. */
	struct feature *features = options.from ? NULL : read_features();
	const struct counter *counter;

	json_open(NULL, '{');
	json_bool("hook_live", stat_value(period.after, "hook_live"));
	put_features_off(features);
	free(features);
	/*
	 * Version 0.2.0 gave this name to the number of frames that jitframe has fixed.  Scripts
	 * read the member, and docs/formats.md promises that JSON members keep their names.
	 */
	json_number("mended", fixed_in(period));
	json_number("missed", total_in(period, MISSED));
	json_number("regions", stat_value(period.after, "regions"));
	for_each_counter(counter)
		json_number(counter->name, count_in(period, counter->name));
	json_close('}');
}

static void put_group(struct period period, enum group group)
{
	const struct counter *counter;

	if (group == MISSED)
		printf("%-8s %10" PRIu64 " %s\n", "fixed", fixed_in(period),
		       "frames would have been missing or wrong without jitframe");
	if (group == MISSED && !total_in(period, group))
		printf("%-8s %10d frames\n", group_names[group], 0);
	for_each_counter(counter) {
		const struct counter *whole = counter->group == PART ? counter - 1 : counter;

		if (whole->group == group && count_in(period, counter->name))
			printf("%-8s %10" PRIu64 " %s\n", group_names[counter->group],
			       count_in(period, counter->name), counter->words);
	}
}

static void put_words(struct period period)
{
	enum group group;

	for (group = 0; group < NR_GROUPS; group++)
		put_group(period, group);
	printf("%-8s %10" PRIu64 " regions are registered, using %" PRIu64 " bytes\n", "now",
	       stat_value(period.after, "regions"), stat_value(period.after, "region_bytes"));
	printf("%-8s %10" PRIu64 " bytes hold the source lines of freed programs\n", "now",
	       stat_value(period.after, "lines_bytes"));
}

static void put_row(struct period period)
{
	const struct counter *counter, *most = NULL;

	for_each_counter(counter)
		if (counter->group == MISSED &&
		    count_in(period, counter->name) > (most ? count_in(period, most->name) : 0))
			most = counter;
	printf("%10" PRIu64 " %10" PRIu64 " %8" PRIu64 " %8" PRIu64 " %8" PRIu64 " %s\n",
	       fixed_in(period), total_in(period, MISSED), count_in(period, "births"),
	       count_in(period, "deaths"), stat_value(period.after, "regions"),
	       most ? most->words : "-");
}

/* Print a line of counts every @interval nanoseconds: @count lines, or for ever if @count is 0. */
static void watch(uint64_t interval, uint64_t count)
{
	char *before = NULL, *after = read_debugfs("stats");
	uint64_t next = monotonic_time(), row;

	for (row = 0;; row++) {
		/* If the module has been reloaded, its counters have restarted from 0. */
		bool same = stat_value(before, "loaded_ns") == stat_value(after, "loaded_ns");

		if (!options.json && row % ROWS_A_PAGE == 0)
			printf("%10s %10s %8s %8s %8s MOST-MISSED\n", "FIXED", "MISSED", "BIRTHS",
			       "DEATHS", "REGIONS");
		(options.json ? put_json : put_row)((struct period){ same ? before : NULL, after });
		flush_output();
		free(before);
		if (row + 1 == count)
			break;
		next += interval;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ next / NSEC_PER_SEC, next % NSEC_PER_SEC },
				NULL);
		before = after;
		after = read_debugfs("stats");
	}
	free(after);
}

enum status do_stats(char **args)
{
	static struct source source;
	uint64_t interval, count = 0;

	if (*args) {
		if (options.from)
			fail(STATUS_USAGE, "SECONDS needs the running kernel: leave out --from");
		if (!parse_time(*args, &interval) || !interval)
			fail(STATUS_USAGE, "the interval must be seconds above 0, not '%s'", *args);
		if (args[1] && !args[1][strspn(args[1], "0123456789")])
			count = strtoull(args[1], NULL, 10);
		if (args[1] && !count)
			fail(STATUS_USAGE, "the count must be a number above 0, not '%s'", args[1]);
		watch(interval, count);
		return STATUS_OK;
	}
	if (options.from)
		read_source(&source, false);
	else
		source.texts[TEXT_STATS] = read_debugfs("stats");
	if (!stat_value(source.texts[TEXT_STATS], "loaded_ns"))
		fail(STATUS_FAILED, "%s has no copy of the module's stats", source.path);
	(options.json ? put_json : put_words)((struct period){ NULL, source.texts[TEXT_STATS] });
	return STATUS_OK;
}
