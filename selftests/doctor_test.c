// SPDX-License-Identifier: GPL-2.0
/* jitframe doctor finds what is wrong, and nothing where all is well. */
#include "lib/api.h"
#include "lib/command.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"

CASE(doctor_judges_the_kernel_before_the_load)
{
	EXPECT_EQ(jitframe("doctor"), 4);
	EXPECT_TRUE(printed("^ok +kernel +Linux .* is suitable$"));
}

CASE(doctor_objects_with_ftrace_off)
{
	if (!turn_ftrace_off())
		SKIP(return, "the kernel doesn't let ftrace be turned off");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem kernel +ftrace is off: run 'sysctl"));
}

CASE(doctor_says_why_a_region_is_not_exact)
{
	struct jfa_call call;

	open_api();
	call = WITH_CODE(SKIP_ONE PUSH SPIN);
	snprintf(call.name, sizeof(call.name), "two\nstacks");
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem regions +two\\\\012stacks is partly unknown from \\+%#zx: %s",
			    sizeof(SKIP_ONE PUSH) - 1, "paths meet with different stacks$"));
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
}

CASE(doctor_tells_wrong_rows_from_right_ones)
{
	load("jitframe", "");
	load("jitframe_sample", "layout=explicit");
	EXPECT_EQ(jitframe("doctor"), 0);
	unload("jitframe_sample");

	load("jitframe_sample", "layout=wrong");
	EXPECT_EQ(jitframe("doctor"), 1);
	EXPECT_TRUE(printed("^problem regions +jitframe_sample gave sample_generated wrong rows"));
	EXPECT_TRUE(contains(output, INSN_SIZE == 1 ?
			     "at +0x9 they say cfa=sp+32, and its code cfa=sp+40\n" :
			     "at +0x0 they say ra=x9, and its code ra=x30\n"));
	EXPECT_FALSE(contains(output, "are exact"));
}

TEST_HARNESS_MAIN
