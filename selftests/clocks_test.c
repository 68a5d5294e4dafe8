// SPDX-License-Identifier: GPL-2.0
/*
 * "jitframe resolve" compares the timestamps in its input with the kernel's clock, and does so
 * correctly inside a time namespace too.
 */
#include <inttypes.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"

CASE_OF(unhardened, a_time_that_is_yet_to_come_gets_no_answer)
{
	struct region region;

	load("jitframe", "");
	region = region_of(load_long_program(10));
	shell("echo '[%.6f] at %" PRIx64 "' | ./jitframe resolve", now() + 1000, region.start);
	EXPECT_TRUE(printed("%" PRIx64 " \\(unsure: .* another boot\\?\\)$", region.start));
}

#define IN_TIME_NAMESPACE	"unshare --time --monotonic 100000 --boottime 100000 --fork "

CASE_OF(unhardened, a_time_namespace_changes_no_answer)
{
	struct region region;

	load("jitframe", "");
	region = region_of(load_long_program(10));
	shell("echo '[%.6f] at %" PRIx64 "' | " IN_TIME_NAMESPACE "./jitframe resolve",
	      now() + 1000, region.start);
	EXPECT_TRUE(printed("%" PRIx64 " \\(unsure: .* another boot\\?\\)$", region.start));

	ASSERT_EQ(shell(IN_TIME_NAMESPACE "./jitframe export /tmp/shifted.elf"), 0);
	jitframe("--from /tmp/shifted.elf resolve --at %.6f %" PRIx64, now() + 1000, region.start);
	EXPECT_TRUE(printed("that time is after the export"));
	unlink("/tmp/shifted.elf");
}

TEST_HARNESS_MAIN
