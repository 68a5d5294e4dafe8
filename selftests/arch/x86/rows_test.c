// SPDX-License-Identifier: GPL-2.0
/*
 * Rows on x86-64, where a row says how to find the caller from some offset in generated code: which
 * rows the API refuses, and how it steps by the rest.
 */
#include "lib/api.h"
#include "lib/harness.h"

CASE(refusal_of_malformed_frames)
{
	static const struct bad_rows bad[] = {
		{ { SP_ROW(0, 0) }, EDOM, "no room for the return address" },
		{ { { .base = JITFRAME_SP, .cfa = 16, .bp = -24 } }, EDOM, "outside its frame" },
		{ { { .base = JITFRAME_SP, .cfa = 16, .bp = -8 } }, EDOM, "outside its frame" },
		{ { { .base = JITFRAME_SP, .cfa = 8, .flags = JITFRAME_ROW_RA_X30 } }, EINVAL,
		  "unknown base, flag" },
	};

	open_api();
	EXPECT_TRUE(refuses_rows(bad, ARRAY_SIZE(bad)));
}

CASE(api_steps_one_frame)
{
	const struct jitframe_row rows[] = {
		SP_ROW(0, 24),
		{ .offset = 16, .base = JITFRAME_BP, .cfa = 16, .bp = -16 },
		{ .offset = 32 },
	};
	const struct jfa_step frame = { .stack = { 10, 11, 12, 13, 14, 15, 16 }, .bp = 32 };
	struct jfa_step step = frame;
	struct jfa_call call;

	open_api();
	call = with_rows(0, rows, ARRAY_SIZE(rows));
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);

	/* As a return address, offset 16 belongs to the call before it, and so to the first row. */
	step.ip = arena + 16;
	ASSERT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == 12 && step.sp == 24 && step.bp == 32 && !step.exact);

	step = frame;
	step.ip = arena + 16;
	step.exact = 1;
	ASSERT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == 15 && step.sp == 48 && step.bp == 14);

	step = frame;
	step.ip = arena + 20;
	step.bp = sizeof(step.stack) - 8;
	EXPECT_EQ(api(JFA_STEP, &step), EFAULT);
	step.bp = -8;
	EXPECT_EQ(api(JFA_STEP, &step), EFAULT);
	step.ip = arena + 40;
	EXPECT_EQ(api(JFA_STEP, &step), ENODATA);
	step.ip = arena + 100;
	EXPECT_EQ(api(JFA_STEP, &step), ENOENT);
	EXPECT_EQ(step.sp, 0);
}

TEST_HARNESS_MAIN
