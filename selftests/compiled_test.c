// SPDX-License-Identifier: GPL-2.0
/* The callers of compiled code that has no frame, where the kernel follows frame pointers. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "lib/calls.h"
#include "lib/command.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/tracers.h"

#define ORACLE		"/sys/module/jf_oracle/parameters/"
#define FROM_LEAF	"jfl_leaf jfl_middle jfl_outer"
#define ORC		"ORC has the layout of compiled code"

/* A first use may patch the kernel, which waits for each CPU.  A stepped one takes no interrupt. */
static void prepare_to_step(void)
{
	load("jf_leaves", "");
	make_varied_calls();
	sleep(1);
	open_oracle();
}

static struct compiled_tally step_varied_calls(const char *when)
{
	struct compiled_tally tally;

	must(!ioctl(oracle, JFO_RESET));
	make_varied_calls();
	tally = tally_compiled(read_records(), JFO_COMPILED);
	printf("# compiled %s reached %u lacking %u (%.2f%%) invented %u\n", when, tally.reached,
	       tally.lacking, 100.0 * tally.lacking / tally.reached, tally.wrong);
	return tally;
}

CASE(compiled_code_keeps_its_callers)
{
	struct compiled_tally tally;

	if (!has_frame_pointers())
		SKIP(return, ORC);
	prepare_to_step();
	load("jitframe", "");
	write_file(ORACLE "explain", "4");
	write_file(ORACLE "name_lacking", "200");
	log_mark();
	tally = step_varied_calls("jitframe");
	EXPECT_GE(tally.reached, 30000);
	EXPECT_LE(tally.lacking, tally.reached * MAX_LACKING / 10000);
	EXPECT_EQ(tally.wrong, 0);
	EXPECT_GT(read_stat("compiled_mended"), 0);
	EXPECT_GT(read_stat("compiled_whole"), read_stat("compiled_mended"));
	EXPECT_GT(read_stat("compiled_unsettled") + read_stat("compiled_outside"), 0);
	fputs(log_since_mark(), stdout);
}

CASE(compiled_code_loses_them_on_the_stock_kernel)
{
	struct compiled_tally tally;

	if (!has_frame_pointers())
		SKIP(return, ORC);
	prepare_to_step();
	tally = step_varied_calls("stock");
	EXPECT_GE(tally.reached, 30000);
	EXPECT_GT(tally.lacking, tally.reached / 20);
}

static void run_leaves(void)
{
	write_file(LEAVES, "7");
}

/* How many instructions of the leaf were probed, and at how many the trace was exact. */
struct probing {
	unsigned int probed, exact, reliable, one_byte;
};

/* The kernel refuses an address in mid-instruction, and the padding after the return never runs. */
static struct probing probe_each_instruction(void)
{
	struct span leaves[NR_LEAVES];
	struct probing result = {};
	uint64_t at, last = 0;
	char *trace;

	load("jf_target", "");
	find_leaves(leaves);
	for (at = leaves[LEAF].start; at < leaves[LEAF].end; at += INSN_SIZE) {
		if (try_write("/dev/jf_target", "kprobe %lx", at))
			continue;
		trace = catch_trace(run_leaves);
		if (!contains(trace, "jfl_leaf"))
			continue;
		result.probed++;
		result.exact += has_frames(trace, FROM_LEAF);
		result.reliable += contains(trace, "(reliable)");
		result.one_byte += at - last == 1;
		last = at;
	}
	target("untrace");
	printf("# exact at %u of %u instructions\n", result.exact, result.probed);
	return result;
}

/* On x86, a kprobe on an instruction of one byte, such as a return, leaves its place in doubt. */
static void expect_exact_probes(struct __test_metadata *_metadata)
{
	const struct probing result = probe_each_instruction();
	struct probing without;

	write_file(COMPILED, "0");
	without = probe_each_instruction();
	write_file(COMPILED, "1");
	EXPECT_GE(result.probed, 8);
	EXPECT_GT(result.exact, without.exact);
	EXPECT_EQ(result.reliable, without.reliable);
	EXPECT_GE(result.exact + (INSN_SIZE == 1 ? 1 + result.one_byte : 0), result.probed);
}

CASE(compiled_a_kprobe_in_a_leaf_has_its_caller)
{
	if (!has_frame_pointers())
		SKIP(return, ORC);
	load("jf_leaves", "");
	load("jitframe", "");
	expect_exact_probes(_metadata);
}

CASE(compiled_a_later_module_is_known_until_it_goes)
{
	long before;

	if (!has_frame_pointers())
		SKIP(return, ORC);
	load("jf_target", "");
	load("jitframe", "");
	before = read_stat("function_bytes");
	load("jf_leaves", "");
	EXPECT_GT(read_stat("function_bytes"), before);
	expect_exact_probes(_metadata);
	unload("jf_leaves");
	EXPECT_EQ(read_stat("function_bytes"), before);
}

/* At how many of its instructions does the leaf lose its caller? */
static unsigned int step_leaf(struct __test_metadata *_metadata)
{
	int fd = open(LEAVES, O_WRONLY);

	must(!ioctl(oracle, JFO_RESET));
	write_file(ORACLE "name_lacking", "1000");
	log_mark();
	must(step(SYS_write, fd, (uintptr_t)"9", 1) == 1);
	close(fd);
	EXPECT_EQ(tally_compiled(read_records(), JFO_COMPILED).wrong, 0);
	return count_of(log_since_mark(), "missing at jfl_leaf+");
}

/* The kernel still lists the kprobes of a module that has gone, at what is now other code. */
CASE(compiled_leftover_kprobes_are_ignored)
{
	if (!has_frame_pointers())
		SKIP(return, ORC);
	load("jf_leaves", "leftovers=1");
	open_oracle();
	EXPECT_GT(step_leaf(_metadata), 0);
	load("jitframe", "");
	EXPECT_EQ(step_leaf(_metadata), 0);
}

/* The caller comes from a register or a word that now holds a return hook. */
CASE(compiled_return_hooks_are_undone)
{
	if (!has_frame_pointers())
		SKIP(return, ORC);
	load("jf_leaves", "");
	load("jitframe", "");
	write_file(TRACEFS "kprobe_events", "r:jitframe/probe jf_leaves:jfl_leaf");
	write_file(TRACEFS "events/jitframe/probe/enable", "1");
	expect_exact_probes(_metadata);
	write_file(TRACEFS "events/jitframe/probe/enable", "0");

	start_graph_tracer("jfl_leaf jfl_middle");
	expect_exact_probes(_metadata);
	stop_graph_tracer();
}

CASE(compiled_the_parameter_turns_it_off_and_on)
{
	if (!has_frame_pointers())
		SKIP(return, ORC);
	load("jf_leaves", "");
	load("jitframe", "compiled=0");
	EXPECT_GE(probe_each_instruction().probed, 8);
	EXPECT_EQ(read_stat("compiled_mended") + read_stat("compiled_whole"), 0);

	write_file(COMPILED, "1");
	expect_exact_probes(_metadata);
	EXPECT_EQ(jitframe("stats"), 0);
	EXPECT_TRUE(printed("fixed +[1-9][0-9]* callers were found for compiled code"));
}

CASE(compiled_is_a_feature_only_without_orc)
{
	load("jitframe", "");
	EXPECT_EQ(feature_is("compiled", "on"), has_frame_pointers());
	EXPECT_EQ(read_stat("function_bytes") > 0, has_frame_pointers());
}

TEST_HARNESS_MAIN
