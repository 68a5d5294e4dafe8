// SPDX-License-Identifier: GPL-2.0
/* jitframe doctor: is all well, and if not, why? */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tool/cmd/doctor.h"
#include "tool/base/print.h"
#include "tool/table/table.h"

struct meaning {
	const char *word;
	const char *text;
	bool passes;		/* it ends by itself */
};

static const struct meaning unknown_rows[] = {
	{ "unspecified", "its owner gave no layout" },
	{ "pending", "it isn't written or analysed yet, or memory was short" },
	{ "unreached", "no path from its first instruction leads there" },
	{ "conflict", "paths meet with different stacks" },
	{ "sp-lost", "rsp changes by an unknown amount, with no frame pointer" },
	{ "bp-lost", "rbp is overwritten without being saved" },
	{ "bad-depth", "rsp rises above the return address, or the frame is too large" },
	{ "bad-instruction", "an instruction can't be decoded or followed" },
	{ "bad-exit", "it leaves with its frame in place" },
	{ "overlap", "a branch leads into the middle of an instruction" },
	{ "too-complex", "it has too many stack states or rows" },
	{}
};

static const struct meaning blockers[] = {
	{ "running", "it is on a CPU, and can switch once it sleeps or leaves the kernel", true },
	{ "interrupted", "it was preempted, and can switch once it sleeps", true },
	{ "too-deep", "its stack has more frames than livepatch examines" },
	{ "no-unwind-data", "the kernel has no unwind data for that compiled code" },
	{ "unregistered-code", "that is generated code which nobody has registered" },
	{ "unknown-layout", "that region's layout is unknown there" },
	{ "distrusted", "cautious mode is on, the hook is off, or it is inside a kprobe's buffer" },
	{ "patched-function", "the patch under way replaces that function" },
	{}
};

static struct table table;
static unsigned int problems;

static const struct meaning *meaning_of(const struct meaning *meanings, const char *word)
{
	while (meanings->word && strcmp(meanings->word, word))
		meanings++;
	return meanings;
}

/* In JSON the finding stays open, for more fields. */
static void begin_finding(enum level level, const char *check, const char *message)
{
	static const char *const levels[] = { "ok", "note", "problem" };

	problems += level == LEVEL_PROBLEM;
	if (options.json) {
		json_open(NULL, '{');
		json_string("level", levels[level]);
		json_string("check", check);
		json_string("message", message);
	} else {
		printf("%-8s%-10s", levels[level], check);
		put_text(stdout, message);
		putchar('\n');
	}
}

void report(enum level level, const char *check, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	begin_finding(level, check, message);
	if (options.json)
		json_close('}');
}

static void check_hook(const char *stats)
{
	uint64_t skipped = stat_value(stats, "kprobe_skipped");

	if (stat_value(stats, "hook_live"))
		report(LEVEL_OK, "hook", "it is live, through %s",
		       stat_value(stats, "hook_ftrace") ? "ftrace" : "the kprobe");
	else
		report(LEVEL_PROBLEM, "hook", "it isn't live: %s, or ftrace has shut itself down",
		       "kprobes are disarmed (write 1 to kprobes/enabled in debugfs)");
	if (skipped)
		report(LEVEL_NOTE, "hook", "the kernel skipped the kprobe %" PRIu64 " times: %s",
		       skipped, "hook=auto covers other kprobes' handlers, and hook=ftrace all");
	if (stat_value(stats, "cautious"))
		report(LEVEL_NOTE, "hook", "cautious mode is on: no more stacks are reliable");
	if (stat_value(stats, "no_memory") || stat_value(stats, "refused"))
		report(LEVEL_NOTE, "regions", "%" PRIu64 " allocations failed and %" PRIu64 " %s",
		       stat_value(stats, "no_memory"), stat_value(stats, "refused"),
		       "calls were refused; the kernel's log has the refusals");
}

static void report_row(const struct region *region, const struct row *row)
{
	char *message = format_text("%s is %sunknown from +0x%x: %s", region->name,
				    strcmp(region->layout, "partial") ? "" : "partly ", row->offset,
				    meaning_of(unknown_rows, row->unknown)->text ?: row->unknown);

	begin_finding(LEVEL_PROBLEM, "regions", message);
	if (options.json) {
		json_string("name", region->name);
		json_address("start", region->start);
		json_number("offset", row->offset);
		json_string("reason", row->unknown);
		json_close('}');
	}
	free(message);
}

static void check_regions(void)
{
	size_t exact = 0, i;

	for (i = 0; i < table.nr_living; i++) {
		const struct region *region = &table.living[i];
		const struct row *row = region->rows, *last = row + region->nr_rows - 1;

		while (row < last && (!row->unknown || !strcmp(row->unknown, "not-code")))
			row++;
		if (!strcmp(region->layout, "exact") || !row->unknown)
			exact++;
		else
			report_row(region, row);
	}
	if (exact == table.nr_living)
		report(LEVEL_OK, "regions", "all %zu are exact", exact);
	if (table.hidden)
		report(LEVEL_NOTE, "regions", "addresses are hidden: %s",
		       why_addresses_are_hidden());
}

static void report_blocker(char **fields, size_t count)
{
	const struct meaning *meaning = meaning_of(blockers, fields[1]);
	const char *symbol = strcmp(fields[3], "-") ? unescape(fields[3]) : NULL;
	const char *comm = unescape(fields[count - 1]);
	uint64_t frame = strtoull(fields[2], NULL, 16);
	bool placed = symbol || frame;
	char *message = format_text("task %s (%s) would hold up a patch%s%s: %s", fields[0], comm,
				    placed ? " at " : "", placed ? symbol ?: fields[2] : "",
				    meaning->text ?: fields[1]);

	begin_finding(meaning->passes ? LEVEL_NOTE : LEVEL_PROBLEM, "livepatch", message);
	if (options.json) {
		json_number("pid", atol(fields[0]));
		json_string("comm", comm);
		json_string("reason", fields[1]);
		json_address("frame", frame);
		json_string("symbol", symbol);
		json_close('}');
	}
	free(message);
}

static void check_tasks(char *text)
{
	unsigned int before = problems;
	char *line, *fields[32];
	size_t count;

	while ((line = strsep(&text, "\n"))) {
		count = split(line, fields, ARRAY_SIZE(fields));
		if (count >= 5 && count <= ARRAY_SIZE(fields) && *fields[0] != '#')
			report_blocker(fields, count);
	}
	if (problems == before)
		report(LEVEL_OK, "livepatch", "no sleeping task would hold up a patch");
}

/* These can be changed without another kernel. */
static void check_settings(void)
{
	char *enforced = read_text("/sys/module/module/parameters/sig_enforce");

	if (!read_number("/proc/sys/kernel/ftrace_enabled", 1))
		report(LEVEL_PROBLEM, "kernel",
		       "ftrace is off: run 'sysctl kernel.ftrace_enabled=1'");
	if (read_number("/proc/sys/kernel/modules_disabled", 0))
		report(LEVEL_PROBLEM, "kernel",
		       "kernel.modules_disabled is set until the next boot");
	if ((enforced && *enforced == 'Y') || is_locked_down("[integrity]") ||
	    is_locked_down("[confidentiality]"))
		report(LEVEL_NOTE, "kernel", "it loads only signed modules: see jitframe(8)");
	free(enforced);
}

enum status do_doctor(char **args)
{
	bool loaded = module_is_loaded();
	char *tasks = NULL;

	if (loaded) {
		read_table(&table);
		tasks = read_debugfs("blockers");
	}
	if (options.json) {
		json_open(NULL, '{');
		json_bool("loaded", loaded);
		json_open("findings", '[');
	}
	if (loaded) {
		report(LEVEL_OK, "module", "it is loaded");
		check_hook(table.source.texts[TEXT_STATS]);
		check_regions();
		check_tasks(tasks);
	} else {
		check_kernel();
		check_settings();
		report(LEVEL_NOTE, "module", "it isn't loaded%s",
		       problems ? "" : ": run 'modprobe jitframe'");
	}
	if (options.json) {
		json_close(']');
		json_number("problems", problems);
		json_close('}');
	}
	free(tasks);
	if (problems)
		return STATUS_NO;
	return loaded ? STATUS_OK : STATUS_NOT_LOADED;
}
