// SPDX-License-Identifier: GPL-2.0
/*
 * This runs after all tests that patch the stock kernel.  A kworker that happens to be born
 * meanwhile keeps the trampoline on its stack for life, and without jitframe no patch ends then.
 */
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

/* A kernel thread's stack ends at this call, and what follows the call has another layout. */
CASE(livepatch_passes_a_thread_born_under_fexit)
{
	struct programs fexit;

	if (!symbol_address("ret_from_fork_asm"))
		SKIP(return, "ret_from_fork() can't be traced in this kernel");
	load("jitframe", "");
	load("jf_target", "");
	fexit = attach_program("tracing", "counts", "ret_from_fork", 0);
	target("park");
	load("jf_patch_a", "target=jft_unrelated");
	EXPECT_TRUE(transition_ends("jf_patch_a"));
	EXPECT_GT(read_stat("hits"), 0);
	close_programs(&fexit);
}

TEST_HARNESS_MAIN
