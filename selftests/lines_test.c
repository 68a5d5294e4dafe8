// SPDX-License-Identifier: GPL-2.0
/*
 * "jitframe resolve" gives the source line of an address in a BPF program, even after the program
 * has been freed.
 */
#include <inttypes.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"

#define TAG		"bpf_prog_[0-9a-f]{16}_"

/* The source line of the first instruction of calls(), which is the line of its definition. */
#define FIRST_LINE	"progs.bpf.c:17"

/* Load the program calls(), free it, and return its region once jitframe has removed that. */
static struct region load_and_free(void)
{
	struct programs plain = load_programs("progs");
	struct region region = region_of(program_fd(&plain, "calls"));
	char died[64];

	close_programs(&plain);
	snprintf(died, sizeof(died), "%" PRIx64 "-%" PRIx64, region.start, region.end);
	must(eventually(PATIENCE, !contains(read_file(REGIONS), died)));
	return region;
}

CASE_OF(unhardened, lines_outlive_their_program)
{
	struct programs plain = load_programs("progs");
	char *while_alive;
	struct region region;

	load("jitframe", "");
	region = region_of(program_fd(&plain, "calls"));
	shell("for i in $(seq 0 %" PRIu64 "); do echo ' %s'+$i; done >/tmp/frames",
	      region.end - region.start - 1, region.name);
	shell("./jitframe resolve </tmp/frames | grep -o 'c:[0-9]*'");
	while_alive = output;
	ASSERT_TRUE(printed("c:19\n(.*\n)*c:23"));

	close_programs(&plain);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(HISTORY), region.name)));
	shell("./jitframe resolve </tmp/frames | grep -o 'c:[0-9]*'");
	EXPECT_STREQ(output, while_alive);
	EXPECT_EQ(jitframe("history name calls"), 0);
	EXPECT_TRUE(printed("^%" PRIx64 " .* [1-9][0-9]* %s +-$", region.start, region.name));

	ASSERT_EQ(jitframe("export /tmp/freed.elf"), 0);
	swap_number(HARDEN, 1);
	EXPECT_FALSE(has_an_address(read_file(LINES)));
	unload("jitframe");
	shell("./jitframe --from /tmp/freed.elf resolve </tmp/frames | grep -o 'c:[0-9]*'");
	EXPECT_STREQ(output, while_alive);
	shell("rm /tmp/frames /tmp/freed.elf");
}

CASE_OF(unhardened, kept_lines_are_bounded)
{
	struct region first, last;
	double first_lived;
	int i;

	EXPECT_EQ(try_load("jitframe", "lines=99999999"), -EINVAL);
	load("jitframe", "lines=4");
	first = load_and_free();
	first_lived = first.born + 1e-6;
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, first_lived, first.start), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; freed at"));

	for (i = 0; i < 8; i++)
		last = load_and_free();
	EXPECT_LE(read_stat("lines_bytes"), 4096);
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, first_lived, first.start), 0);
	EXPECT_TRUE(printed("no line: none was kept"));
	EXPECT_EQ(jitframe("resolve %" PRIx64, last.start), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; freed at"));
}

CASE_OF(unhardened, a_schedulers_error_gets_its_line)
{
	pid_t pid;

	if (!symbol_address("scx_bpf_error_bstr"))
		SKIP(return, "the kernel has no sched_ext");
	load("jitframe", "");
	log_mark();
	pid = must_fork();
	if (!pid) {
		struct programs loaded = load_programs("scheduler");
		struct bpf_map *map = bpf_object__find_map_by_name(loaded.object, "scheduler");

		bpf_map__attach_struct_ops(map);
		_exit(!eventually(PATIENCE, contains(log_since_mark(), "_gives_up+")));
	}
	reap(pid);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(HISTORY), "_gives_up")));
	EXPECT_EQ(shell("dmesg | ./jitframe resolve | grep -a _gives_up"), 0);
	EXPECT_TRUE(printed(TAG "gives_up\\+[0-9a-fx/]+ \\(.*scheduler.bpf.c:20, freed at "));
}

CASE_OF(unhardened, a_symbol_gets_its_line_from_any_number_of_copies)
{
	struct programs copy;
	int i;

	load("jitframe", "");
	for (i = 0; i < 17; i++)
		copy = load_programs("progs");
	shell("echo %s+0 | ./jitframe resolve", region_of(program_fd(&copy, "calls")).name);
	EXPECT_TRUE(printed("_calls\\+0 \\(.*" FIRST_LINE "\\)$"));
	EXPECT_EQ(jitframe("resolve calls+0"), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; one of 17 copies$"));
}

TEST_HARNESS_MAIN
