// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe doctor: check the module, the kernel and live patching, and explain each problem.
 *
 * The "hook" is the module's way into the kernel's unwinder.  A "region" is a range of generated
 * code that the module knows, and its "rows" say how to unwind from each offset in it.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "abi/names.h"
#include "abi/sites.h"
#include "tool/base/print.h"
#include "tool/cmd/commands.h"
#include "tool/cmd/findings.h"
#include "tool/cmd/suitable.h"
#include "tool/cmd/tasks.h"
#include "tool/input/features.h"
#include "tool/input/load.h"
#include "tool/input/source.h"
#include "tool/input/tracers.h"

/* Explanations of the reasons that the layouts file gives for a row being unknown. */
static const char *const why_unknown[ARRAY_SIZE(jf_reason_names)] = {
	[JITFRAME_UNSPECIFIED]	= "the module that registered it gave no unwind rows",
	[JITFRAME_PENDING]	= "the code isn't written or analysed yet, or memory was short",
	[JITFRAME_UNREACHED]	= "no path from its first instruction leads there",
	[JITFRAME_CONFLICT]	= "two paths reach that offset with different stack layouts",
	[JITFRAME_SP_LOST]	= "sp changes by an unknown amount, with no frame pointer",
	[JITFRAME_BP_LOST]	= "the frame pointer is overwritten without being saved",
	[JITFRAME_BAD_DEPTH]	= "sp rises above its value at entry, or the frame is too large",
	[JITFRAME_BAD_INSN]	= "an instruction can't be decoded or followed",
	[JITFRAME_BAD_EXIT]	= "the code exits without removing its stack frame",
	[JITFRAME_OVERLAP]	= "a branch leads into the middle of an instruction",
	[JITFRAME_TOO_COMPLEX]	= "it has too many stack states or rows",
	[JITFRAME_RA_LOST]	= "its return address is overwritten, and is in no frame record",
};

static struct table table;

/*
 * Return the explanation for @word, a reason from the layouts file.  A newer module may give a
 * reason that this tool doesn't know; then return @word itself.
 */
static const char *explain(const char *word)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(why_unknown); i++)
		if (why_unknown[i] && !strcmp(jf_reason_names[i], word))
			return why_unknown[i];
	return word;
}

static void check_hook(const char *stats)
{
	uint64_t skipped = stat_value(stats, "kprobe_skipped");

	if (stat_value(stats, "hook_live"))
		report(LEVEL_OK, "hook", "the unwinder is hooked, through %s",
		       stat_value(stats, "hook_ftrace") ? "ftrace" : "the kprobe");
	else
		report(LEVEL_PROBLEM, "hook",
		       "the unwinder isn't hooked: %s, or ftrace has shut itself down",
		       "kprobes are disarmed (write 1 to kprobes/enabled in debugfs)");
	if (skipped)
		report(LEVEL_NOTE, "hook",
		       "%" PRIu64 " unwinder steps ran without jitframe, %s; %s", skipped,
		       "whose kprobe the kernel skips inside another kprobe's handler",
		       "load the module with hook=ftrace to prevent this");
	if (hook_is_plain_kprobe())
		report(LEVEL_NOTE, "hook", "%s: %s",
		       "with hook=kprobe, other kprobes lose the hits that interrupt a stack trace",
		       "load the module without that parameter to prevent this");
	if (stat_value(stats, "cautious"))
		report(LEVEL_NOTE, "hook", "cautious mode is on: frames are fixed, but %s",
		       "a stack that the stock kernel marks unreliable stays unreliable");
	if (stat_value(stats, "no_memory") || stat_value(stats, "refused"))
		report(LEVEL_NOTE, "regions", "%" PRIu64 " allocations failed and %" PRIu64 " %s",
		       stat_value(stats, "no_memory"), stat_value(stats, "refused"),
		       "calls to jitframe's API were refused; dmesg explains each refusal");
}

/*
 * Report that a feature is off because another ftrace user was already redirecting a function that
 * the feature must redirect.  @site is the feature's first entry in jf_sites[].  The stats file
 * doesn't say which of the feature's functions was taken, so look for the other user on each of
 * them, under each name that the function has in some kernel.
 */
static void report_taken(const struct jf_site_name *site)
{
	const char *function = *site->names, *const *name;
	const struct jf_site_name *other;
	char *user = NULL;

	for (other = site; other < jf_sites + JF_NR_SITES; other++) {
		if (other->features != site->features)
			continue;
		for (name = other->names; *name && !user; name++) {
			user = who_redirects(*name);
			function = user ? *name : function;
		}
	}
	report(LEVEL_PROBLEM, "sharing", "%s redirected %s first, so %s: %sload jitframe again",
	       user ?: "another tracer", function, jf_feature_name(site->features)->without,
	       user ? "remove that tracer or patch, and " : "");
	free(user);
}

/*
 * Report each feature whose function another ftrace user redirected first, as the taken_* lines of
 * @stats show.  Returns the mask of those features.
 */
static enum jf_feature check_sharing(const char *stats)
{
	const struct jf_site_name *site;
	enum jf_feature taken = 0;

	for (site = jf_sites; site < jf_sites + JF_NR_SITES; site++) {
		char *stat = !site->redirected || (site->features & taken) ? NULL :
			     format_text("taken_%s", jf_feature_name(site->features)->name);

		if (stat && stat_value(stats, stat)) {
			report_taken(site);
			taken |= site->features;
		}
		free(stat);
	}
	return taken;
}

/* Return @feature's bit in enum jf_feature, or 0 if only a newer module has that feature. */
static enum jf_feature bit_of(const struct feature *feature)
{
	unsigned int index;

	for (index = 0; index < JF_NR_FEATURES; index++)
		if (!strcmp(jf_features[index].name, feature->name))
			return 1 << index;
	return 0;
}

/*
 * Go through the array that starts at @feature.  Report the features that are off, except those in
 * the mask @reported, and those in which the module has noticed a fault.  Then list the features
 * that passed the module's load-time self-test.
 */
static void check_features(const struct feature *feature, enum jf_feature reported)
{
	char proven[256] = "";

	for (; feature->name; feature++) {
		enum jf_feature bit = bit_of(feature);
		size_t used = strlen(proven);

		if (feature->proven)
			snprintf(proven + used, sizeof(proven) - used, " %s", feature->name);
		else if (feature->off && !(bit & reported))
			report(level_of_loss(bit), "features", "%s is off, so %s: %s",
			       feature->name,
			       bit ? jf_feature_name(bit)->without : "part of the module is lost",
			       feature->why);
		else if (feature->why && !feature->off)
			report(LEVEL_PROBLEM, "features", "%s: %s", feature->name, feature->why);
	}
	if (*proven)
		report(LEVEL_OK, "features", "the load-time self-test passed for%s; %s", proven,
		       "run 'jitframe verify' to test every kind of code");
}

static void report_row(const struct region *region, const struct row *row)
{
	char *message = format_text("the stack layout of %s is %sunknown from +0x%x: %s",
				    region->name,
				    strcmp(region->layout, "partial") ? "" : "partly ", row->offset,
				    explain(row->unknown));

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

/*
 * Report each region that has an unknown row, ignoring rows that cover padding or data.  The caller
 * reports @disputes; here they only suppress the finding that all regions are exact.
 */
static void check_regions(const struct dispute *disputes)
{
	size_t exact = 0, i;

	for (i = 0; i < table.nr_living; i++) {
		const struct region *region = &table.living[i];
		const struct row *row = region->rows, *last = row + region->nr_rows - 1;

		while (row < last && (!row->unknown ||
				      !strcmp(row->unknown, jf_reason_names[JITFRAME_NOT_CODE])))
			row++;
		if (!strcmp(region->layout, "exact") || !row->unknown)
			exact++;
		else
			report_row(region, row);
	}
	if (exact == table.nr_living && !disputes->name)
		report(LEVEL_OK, "regions", "all %zu are exact", exact);
	if (table.hidden)
		report(LEVEL_NOTE, "regions", "addresses are hidden: %s",
		       why_addresses_are_hidden());
}

static void report_dispute(const struct dispute *dispute)
{
	char *message = format_text("%s gave %s wrong unwind rows: at +0x%x they say %s, %s %s",
				    dispute->owner, dispute->name, dispute->offset, dispute->given,
				    "but the code has", dispute->derived);
	char *cure = format_text("unload %s before live-patching; %s", dispute->owner,
				 "its author can pass rows = NULL to have jitframe derive them");

	begin_finding(LEVEL_PROBLEM, "regions", message);
	if (options.json) {
		json_string("name", dispute->name);
		json_address("start", dispute->start);
		json_number("offset", dispute->offset);
		json_string("reason", "wrong-rows");
	}
	end_with_cure(cure);
	free(cure);
	free(message);
}

enum status do_doctor(char **args)
{
	const struct patch *planned = planned_patch(args);
	const struct dispute *disputes = NULL, *dispute;
	const struct threads *threads = NULL;
	bool loaded = module_is_loaded();
	struct feature *features = NULL;

	if (loaded) {
		features = read_features();
		read_table(&table);
		if (!feature_named(features, jf_feature_name(JF_BLOCKERS)->name)->off)
			threads = read_threads_from_module();
		disputes = read_disputes();
	}
	if (options.json) {
		json_open(NULL, '{');
		json_bool("loaded", loaded);
		json_open("findings", '[');
	}
	if (loaded) {
		report(LEVEL_OK, "module", "it is loaded");
		check_hook(table.source.texts[TEXT_STATS]);
		check_features(features, check_sharing(table.source.texts[TEXT_STATS]));
		check_regions(disputes);
		for (dispute = disputes; dispute->name; dispute++)
			report_dispute(dispute);
	} else {
		check_kernel();
		check_settings();
		report(LEVEL_NOTE, "module", "it isn't loaded%s",
		       problems ? "" : ": run 'modprobe jitframe'");
	}
	check_tasks(planned, threads, disputes);
	if (options.json) {
		json_close(']');
		json_number("problems", problems);
		json_close('}');
	}
	free(features);
	if (problems)
		return STATUS_NO;
	return loaded ? STATUS_OK : STATUS_NOT_LOADED;
}
