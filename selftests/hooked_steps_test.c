// SPDX-License-Identifier: GPL-2.0
/*
 * Check the stack at every instruction from the moment that a return is hooked until the true
 * caller runs again.  The oracle, jf_oracle, single-steps the hooked functions and all the kernel's
 * code for the hooks, first on the stock kernel and then with jitframe.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/hooks.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/tracers.h"

/* Counts of distinct instructions.  An instruction is exact only if it was at every visit. */
struct tally {
	unsigned int reached, exact;
	unsigned int invented;		/* a trace had a frame that the CPU's calls don't explain */
	unsigned int trusted_wrong;	/* a trace was not exact, but marked reliable */
};

FIXTURE(stepped) {};
FIXTURE_SETUP(stepped) { ALLOW_SKIPS(); }

FIXTURE_TEARDOWN_PARENT(stepped)
{
	remove_hooks();
	end_case();
}

FIXTURE_VARIANT(stepped) {
	enum hook first, second;
	/* Hook getpgid()'s functions, and attach an fexit program to them too. */
	bool has_trampoline;
};

FIXTURE_VARIANT_ADD(stepped, graph) { HOOK_GRAPH };
FIXTURE_VARIANT_ADD(stepped, graph_with_fexit) { HOOK_GRAPH, NO_HOOK, true };
FIXTURE_VARIANT_ADD(stepped, kretprobe) { HOOK_KRETPROBE };
FIXTURE_VARIANT_ADD(stepped, kretprobe_with_fexit) { HOOK_KRETPROBE, NO_HOOK, true };
FIXTURE_VARIANT_ADD(stepped, kretprobe_twice) { HOOK_KRETPROBE, HOOK_KRETPROBE };
FIXTURE_VARIANT_ADD(stepped, kretprobe_then_graph) { HOOK_KRETPROBE, HOOK_GRAPH };
FIXTURE_VARIANT_ADD(stepped, graph_then_kretprobe) { HOOK_GRAPH, HOOK_KRETPROBE };
FIXTURE_VARIANT_ADD(stepped, fprobe_event) { HOOK_FPROBE };
FIXTURE_VARIANT_ADD(stepped, fprobe_session) { HOOK_SESSION };
FIXTURE_VARIANT_ADD(stepped, fprobe_multi) { HOOK_MULTI };
FIXTURE_VARIANT_ADD(stepped, fprobe_multi_with_fexit) { HOOK_MULTI, NO_HOOK, true };
FIXTURE_VARIANT_ADD(stepped, fprobe_multi_then_graph) { HOOK_MULTI, HOOK_GRAPH };
FIXTURE_VARIANT_ADD(stepped, fprobe_multi_then_kretprobe) { HOOK_MULTI, HOOK_KRETPROBE };

/*
 * Single-step the hooked functions, and count the results.  The functions run twice, so that the
 * second run finds the entries that the first has left behind in the task's lists.
 */
static struct tally observe(const char *when, bool in_getpgid)
{
	const struct jfo_record *records, *record;
	/* With frame pointers, the kernel marks no walk through an exception reliable. */
	const bool must_be_reliable = !has_frame_pointers();
	int fd = open(HOOKED_RUN, O_WRONLY);
	struct tally tally = {};

	must(fd >= 0 && !ioctl(oracle, JFO_RESET));
	if (in_getpgid)
		must(step(SYS_getpgid, getpid()) >= 0 && step(SYS_getpgid, getpid()) >= 0);
	else
		must(step(SYS_write, fd, (uintptr_t)"2", 1) == 1);
	close(fd);

	records = read_records();
	for (record = records; record < records + JFO_MAX_RECORDS; record++) {
		if (!record->steps || record->place != JFO_HOOKED)
			continue;
		tally.reached++;
		tally.exact += !record->wrong && !record->lacking &&
			       !(record->unreliable && must_be_reliable);
		tally.invented += !!record->wrong;
		tally.trusted_wrong += !!record->trusted_wrong;
	}
	printf("# hooked %s reached %u exact %u invented %u trusted_wrong %u\n", when,
	       tally.reached, tally.exact, tally.invented, tally.trusted_wrong);
	return tally;
}

static void expect_exact(struct __test_metadata *_metadata, struct tally tally, struct tally stock)
{
	EXPECT_EQ(tally.invented, 0);
	EXPECT_EQ(tally.trusted_wrong, 0);
	EXPECT_GE(100 * tally.exact, 98 * tally.reached);
	EXPECT_GT(tally.reached, 100);
	/* The stock kernel fails the same check, so the oracle does notice. */
	EXPECT_LT(stock.exact, stock.reached);
}

CASE_OF(stepped, is_exact)
{
	const char *why = why_no_hook(variant->first) ?: why_no_hook(variant->second);
	char functions[256] = HOOKED_FUNCTIONS;
	struct tally stock;
	const char *log;

	if (why)
		SKIP(return, "%s", why);
	if (!STEPS_KPROBES &&
	    (variant->first == HOOK_KRETPROBE || variant->second == HOOK_KRETPROBE))
		SKIP(return, "this CPU's kprobes mask the single step");
	load("jf_hooked", "");
	open_oracle();
	if (variant->has_trampoline) {
		snprintf(functions, sizeof(functions), "%s %s", PROBED_SYSCALL, PROBED);
		start_counter(&(struct counter){ FEXIT, PROBED });
	}
	add_hook(variant->first, functions);
	add_hook(variant->second, functions);
	stock = observe("stock", variant->has_trampoline);

	write_file("/sys/module/jf_oracle/parameters/explain", "2");
	write_file("/sys/module/jf_oracle/parameters/name_lacking", "20");
	/* The stock ORC unwinder has warned about return_to_handler, which it does only once. */
	write_file(DEBUGFS "clear_warn_once", "1");
	log_mark();
	load("jitframe", "");
	expect_exact(_metadata, observe("jitframe", variant->has_trampoline), stock);
	EXPECT_GT(read_stat("hits_at_return_hooks"), 0);
	log = log_since_mark();
	EXPECT_FALSE(contains(log, "WARNING"));
	fputs(log, stdout);
}

TEST_HARNESS_MAIN
