// SPDX-License-Identifier: GPL-2.0
/*
 * Rows on arm64, where a row says how to find the caller from some offset in generated code, and a
 * return address may be in a register: which rows the API refuses, and how it steps by the rest.
 */
#include <sys/auxv.h>

#include "lib/api.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"

#define X9	JITFRAME_ROW_RA_X9
#define X10	JITFRAME_ROW_RA_X10
#define X30	JITFRAME_ROW_RA_X30

#define ROW(at, reg, size, save, registers) \
	{ .offset = at, .base = JITFRAME_##reg, .cfa = size, .bp = save, .flags = registers }

#define CODE		0xffff800012345600
#define SIGNED(address)	((address) ^ (signs_returns() ? 0x1240000000000000 : 0))
#define PACIASP		0xd503233f

/* Does the CPU have pointer authentication, and is the kernel built to use it? */
static bool signs_returns(void)
{
	uint32_t prologue[8];

	read_kernel(prologue, symbol_address(PROBED), sizeof(prologue));
	return (getauxval(AT_HWCAP) & HWCAP_PACA) &&
	       memmem(prologue, sizeof(prologue), &(uint32_t){ PACIASP }, sizeof(uint32_t));
}

CASE(refusal_of_malformed_frames)
{
	static const struct bad_rows bad[] = {
		{ { ROW(0, SP, 16, 0, 0) }, EDOM, "has no return address" },
		{ { ROW(0, SP, -16, 0, X30) }, EDOM, "negative size" },
		{ { ROW(0, SP, 16, -16, 0) }, EDOM, "must leave x29 unchanged" },
		{ { ROW(0, SP, 0, 0, X9 | X10 | X30) }, EDOM, "more than two" },
		{ { ROW(0, BP, 32, -16, X30) }, EDOM, "more than two" },
		{ { ROW(0, BP, 8, -8, 0) }, EDOM, "outside its frame" },
		{ { ROW(0, BP, 48, -16, 0) }, EDOM, "points neither" },
		{ { ROW(0, BP, 16, -32, 0) }, EDOM, "points neither" },
		{ { ROW(0, DX, 16, -16, 0) }, EINVAL, "unknown base" },
	};

	open_api();
	EXPECT_TRUE(refuses_rows(bad, ARRAY_SIZE(bad)));
}

static const struct jitframe_row rows[] = {
	ROW(0, SP, 16, 0, X30),
	ROW(8, BP, 32, -32, 0),
	ROW(16, SP, 0, 0, X30 | X9),
	ROW(24, BP, 16, -16, X30),
	ROW(32, BP, 32, -16, 0),
	ROW(40, SP, 0, 0, X10 | X30),
	{ .offset = 48 },
};

static struct jfa_step step;

/*
 * Take one unwind step, as if an interrupt had come at @offset in the arena, with x29 pointing at
 * the stack's third word.  The result is left in the variable step.  Returns 0 or an errno.
 */
static int step_from(unsigned int offset)
{
	step = (struct jfa_step){
		.stack = { [2] = 12, SIGNED(CODE + 4) },
		.ip = arena + offset,
		.bp = 16,
		.exact = true,
		.has_registers = true,
		.registers = { [9] = CODE + 9, [10] = CODE + 10, [30] = SIGNED(CODE + 30) },
	};
	return api(JFA_STEP, &step);
}

static void add_rows(void)
{
	struct jfa_call call;

	open_api();
	call = with_rows(0, rows, ARRAY_SIZE(rows));
	must(!api(JFA_REGISTER, &call));
}

CASE(layouts_says_where_each_return_address_is)
{
	add_rows();
	EXPECT_TRUE(contains(read_file(LAYOUTS), "\n# cpu aarch64 fff"));
	EXPECT_TRUE(contains(read_file(LAYOUTS), " test_code\n"
			     "\t+0x0000 cfa=sp+16 bp=same ra=x30\n"
			     "\t+0x0008 cfa=bp+32 bp=cfa-32 ra=cfa-24\n"
			     "\t+0x0010 cfa=sp+0 bp=same ra=x30,x9\n"
			     "\t+0x0018 cfa=bp+16 bp=cfa-16 ra=x30,cfa-8\n"
			     "\t+0x0020 cfa=bp+32 bp=cfa-16 ra=cfa-24,cfa-8\n"
			     "\t+0x0028 cfa=sp+0 bp=same ra=x10,x30\n"));
}

CASE(api_steps_one_frame)
{
	add_rows();
	ASSERT_EQ(step_from(0), 0);
	EXPECT_TRUE(step.ip == CODE + 30 && step.sp == 16 && step.bp == 16 && !step.has_registers);
	ASSERT_EQ(step_from(8), 0);
	EXPECT_TRUE(step.ip == CODE + 4 && step.sp == 48 && step.bp == 12 && !step.exact);
	ASSERT_EQ(step_from(40), 0);
	EXPECT_TRUE(step.ip == CODE + 10 && step.has_registers);
	/* x29 must stay at the frame record that holds the traced function's own return address. */
	ASSERT_EQ(step_from(24), 0);
	EXPECT_TRUE(step.ip == CODE + 30 && step.sp == 16 && step.bp == 16 && !step.has_registers);

	EXPECT_EQ(step_from(48), ENODATA);
	EXPECT_EQ(step_from(64), ENOENT);
	step = (struct jfa_step){ .ip = arena, .exact = true };
	EXPECT_EQ(api(JFA_STEP, &step), ENODATA);
	step = (struct jfa_step){ .ip = arena + 12, .bp = sizeof(step.stack) - 16 };
	EXPECT_EQ(api(JFA_STEP, &step), EFAULT);
	step.bp = -16;
	EXPECT_EQ(api(JFA_STEP, &step), EFAULT);
}

/*
 * Here the traced function is generated code too.  Its own row says that its return address is in
 * x30, but the call at its tracing site has moved that address to x9.
 */
CASE(api_steps_through_a_tracing_site)
{
	add_rows();
	step = (struct jfa_step){
		.ip = arena + 16,
		.exact = true,
		.has_registers = true,
		.registers = { [9] = CODE + 9, [30] = arena + 4 },
	};
	ASSERT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == arena + 4 && step.has_registers && !step.exact);
	ASSERT_EQ(api(JFA_STEP, &step), 0);
	EXPECT_TRUE(step.ip == CODE + 9 && !step.has_registers);
}

TEST_HARNESS_MAIN
