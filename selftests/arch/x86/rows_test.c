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

/*
 * Suppose that one region ends where a second region starts, and the unwinder finds that address on
 * the stack.  It may be the return address of a call at the end of the first region, or the target
 * of a thunk that is about to jump to the second region.
 */
CASE(api_steps_between_two_regions_only_if_the_layout_is_certain)
{
	const struct jitframe_row small[] = { SP_ROW(0, 8) }, large[] = { SP_ROW(0, 24) };
	const struct jitframe_row padded[] = {
		SP_ROW(0, 24),
		{ .offset = 60, .reason = JITFRAME_NOT_CODE },
	};
	struct jfa_step frame = { .stack = { 10, 11, 12, 13 } }, step;
	struct jfa_call first, second;

	open_api();
	first = with_rows(0, large, ARRAY_SIZE(large));
	second = with_rows(first.size, small, ARRAY_SIZE(small));
	ASSERT_EQ(api(JFA_REGISTER, &first), 0);
	ASSERT_EQ(api(JFA_REGISTER, &second), 0);
	frame.ip = second.start;

	/* The two regions' rows give different callers, so jitframe_step() must refuse. */
	step = frame;
	EXPECT_EQ(api(JFA_STEP, &step), ENODATA);

	/* The first region ends with padding, so the address can only be a jump's target. */
	first = with_rows(0, padded, ARRAY_SIZE(padded));
	ASSERT_EQ(api(JFA_UPDATE, &first), 0);
	step = frame;
	EXPECT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == 10 && step.sp == 8);

	/* Both regions' rows give the same caller, so either row may be used. */
	first = with_rows(0, small, ARRAY_SIZE(small));
	ASSERT_EQ(api(JFA_UPDATE, &first), 0);
	step = frame;
	EXPECT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == 10 && step.sp == 8);
}

TEST_HARNESS_MAIN
