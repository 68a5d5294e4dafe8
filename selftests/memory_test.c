// SPDX-License-Identifier: GPL-2.0
/*
 * Memory safety: jitframe reads nothing outside a stack, rmmod waits for handlers that are still
 * running, and the kernel's name lookups survive the removal of a region.
 */
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/counters.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

#define HOLD	"/sys/module/jf_faults/parameters/hold"

/*
 * jf_target starts walks from registers that point at unmapped memory.  Any read through those
 * registers would fault and call search_exception_tables(), so count that function's calls.
 */
CASE(nothing_is_read_outside_a_stack)
{
	const char *const places[] = { FIRST_ENTRY, "int_sqrt", PROBED };
	struct counter faults = {
		has_fentry() ? FENTRY : FUNCTION_TRACER, "search_exception_tables", .pid = gettid()
	};
	unsigned int i, offset;

	load("jf_target", "");
	load("jitframe", "");
	start_counter(&faults);
	/*
	 * First show that the counter works, by making the kernel copy a path from a bad address.
	 */
	EXPECT_LT(syscall(SYS_chdir, 8), 0);
	ASSERT_GT(take_count(&faults), 0);
	for (i = 0; i < ARRAY_SIZE(places); i++)
		for (offset = 0; offset <= (INSN_SIZE == 1 ? 0 : 32); offset += INSN_SIZE)
			target("off-the-stack %lx", symbol_address(places[i]) + offset);
	EXPECT_EQ(take_count(&faults), 0);
}

static void make_a_filter(void)
{
	open_filtered_socket();
}

/*
 * On PREEMPT_RT, jitframe's handler for a new filter can sleep on a contended lock in kmalloc().
 * jf_faults holds the handler there, and rmmod must not finish until the handler has returned.
 */
CASE(rmmod_waits_for_a_handler_that_sleeps)
{
	pid_t sleeper, rmmod;

	if (!is_realtime())
		SKIP(return, "handlers sleep only on PREEMPT_RT");
	load("jitframe", "");
	fail_jitframe_allocations(0, 1);
	write_file(HOLD, "1");
	sleeper = start_sleeper(make_a_filter, "no_memory");
	rmmod = must_fork();
	if (!rmmod)
		_exit(syscall(SYS_delete_module, "jitframe", 0) != 0);
	ASSERT_FALSE(eventually(10, !is_loaded("jitframe")));
	write_file(HOLD, "0");
	reap(sleeper);
	reap(rmmod);
}

/*
 * Have jf_target remove the region at @addr during the next name lookup of @addr, just after
 * jitframe's handler has seen that lookup.
 */
static void drop_during_lookup(uint64_t addr)
{
	must(region_at(read_regions(), addr));
	target("drop-at %lx", addr);
}

/*
 * Attach jf_target's handler that removes regions to BPF's name lookup, and then load jitframe.
 * ftrace calls the newest handler first, so this order makes jitframe's handler run first.
 */
static void load_after_dropping_tracer(void)
{
	load("jf_target", "");
	target("ftrace-drop %s", symbol_address("__bpf_address_lookup") ? "__bpf_address_lookup" :
									   "bpf_address_lookup");
	load("jitframe", "");
}

CASE_OF(unhardened, a_program_keeps_its_name_when_its_region_goes)
{
	uint64_t start;

	load_after_dropping_tracer();
	start = region_of(load_long_program(2)).start;
	drop_during_lookup(start);
	target("name %lx", start);
	EXPECT_TRUE(contains(read_file("/dev/jf_target"), "bpf_prog_"));
	EXPECT_EQ(region_at(read_regions(), start), NULL);
}

#ifdef __aarch64__
/* On arm64, bpf_arch_text_poke() looks up the name of the program that it is about to patch. */
CASE_OF(unhardened, a_program_can_be_traced_when_its_region_goes)
{
	struct programs traced;
	uint64_t start;

	load_after_dropping_tracer();
	traced = load_programs("progs");
	start = region_of(program_fd(&traced, "calls")).start;
	target("drop-caller %lx", symbol_address("bpf_arch_text_poke"));
	drop_during_lookup(start);
	attach_program("tracing", "on_entry", "calls", program_fd(&traced, "calls"));
	EXPECT_EQ(region_at(read_regions(), start), NULL);
}
#endif

TEST_HARNESS_MAIN
