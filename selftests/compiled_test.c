// SPDX-License-Identifier: GPL-2.0
/*
 * On a kernel that unwinds by frame pointers, an interrupt in compiled code that has not set up a
 * frame loses that code's caller.  These cases check that jitframe restores the caller.
 */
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
#define ORC		"the kernel uses ORC, which loses no caller in compiled code"

/*
 * Make all the system calls once before opening the oracle.  The first use of a facility may patch
 * the kernel's text, which waits for an interrupt on each CPU.  That would hang under the oracle,
 * because a CPU takes no interrupts while it is being single-stepped.
 */
static void prepare_to_step(void)
{
	load("jf_leaves", "");
	make_varied_calls();
	sleep(1);
	open_oracle();
}

/* Single-step the system calls, and print the counts with the label @when. */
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

/* Counts of the instructions of jfl_leaf(). */
struct probing {
	unsigned int probed;	/* a kprobe there was hit */
	unsigned int exact;	/* the trace had both callers */
	unsigned int reliable;	/* the kernel marked the trace reliable */
	unsigned int one_byte;	/* the previous instruction was one byte long */
};

/*
 * Put a kprobe on each instruction of jfl_leaf() in turn, and check the trace that it takes.  The
 * loop tries every possible address.  It skips those that the kernel refuses because they are in
 * the middle of an instruction, and the padding after the return, which never runs.
 */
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

/*
 * Expect jitframe to give more exact traces than with compiled=0, and no more reliable ones.  Every
 * trace must be exact, except on x86 at a one-byte instruction such as a return: after the int3
 * there, regs->ip is also the address of the next instruction, so the position is ambiguous.
 */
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

/* Single-step jfl_leaf(), and return the number of its instructions that lose their caller. */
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

/*
 * After a module is unloaded, its kprobes stay in the kernel's table until they are unregistered,
 * and other code may be loaded at their addresses. leftovers=1 puts such entries on jf_leaves.
 */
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

/*
 * With a kretprobe or the graph tracer on jfl_leaf(), the register or stack slot from which
 * jitframe reads the caller holds the tracer's return trampoline instead.
 */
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
	EXPECT_TRUE(printed("unwound +[1-9][0-9]* callers were found for compiled code"));
}

CASE(compiled_is_a_feature_only_without_orc)
{
	load("jitframe", "");
	EXPECT_EQ(feature_is("compiled", "on"), has_frame_pointers());
	EXPECT_EQ(read_stat("function_bytes") > 0, has_frame_pointers());
}

TEST_HARNESS_MAIN
