// SPDX-License-Identifier: GPL-2.0
/*
 * A live patch must complete even if a kernel thread started under an fexit program on
 * ret_from_fork().
 *
 * The Makefile runs this program last, after all the tests that patch the stock kernel.  Any
 * kworker that starts during this test keeps the trampoline on its stack for life, and from then on
 * no transition completes without jitframe.
 */
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

/*
 * A kernel thread's stack ends at the call of ret_from_fork().  The instruction after that call has
 * a different stack layout, so the unwinder must look up the call and not the return address.
 */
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
