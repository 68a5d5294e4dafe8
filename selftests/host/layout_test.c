// SPDX-License-Identifier: GPL-2.0
/*
 * Unit tests of the analyser, which derives unwind rows from machine code.  They run it on random
 * functions whose true rows are known, and on examples, many of which it must report as unknown.
 */
#include <kselftest_harness.h>

#include "analyse.h"
#include "code.h"
#include "cpu.h"
#include "generate.h"

#define FUNCTIONS	20000

FIXTURE(analyser) {};
FIXTURE_SETUP(analyser) {}
FIXTURE_TEARDOWN(analyser) {}

/*
 * The timeout is only meant to catch hangs.  It is long because these tests run at a low priority,
 * beside two guests.
 */
#define CASE(name)	TEST_F_TIMEOUT(analyser, name, 600)

CASE(no_derived_row_is_wrong)
{
	unsigned int first = atoi(getenv("SEED") ?: "1"), seed, i;
	unsigned int supported = 0, complete = 0, instructions = 0;
	static struct function function;

	for (seed = first; seed < first + FUNCTIONS; seed++) {
		struct layout layout;
		bool all_known = true;

		generate(&function, seed);
		layout = analyse(function.code, function.size, JITFRAME_CODE_PLAIN);
		for (i = 0; i < function.nr_truths; i++) {
			const struct truth *truth = &function.truths[i];
			const struct jitframe_row *row = row_at(layout, truth->offset);

			all_known &= row->base != JITFRAME_UNKNOWN;
			ASSERT_TRUE(row->base == JITFRAME_UNKNOWN || is_true(row, truth))
				TH_LOG("seed %u, offset %#x", seed, truth->offset);
		}
		instructions += function.nr_truths;
		supported += function.supported;
		complete += function.supported && all_known;
		free(layout.rows);
	}
	printf("# seeds from %u: %u functions, %u instructions; %u of %u supported ones complete\n",
	       first, FUNCTIONS, instructions, complete, supported);
	EXPECT_GE(supported, FUNCTIONS / 2);
	EXPECT_LE(supported, FUNCTIONS - FUNCTIONS / 20);
	EXPECT_EQ(complete, supported);
}

CASE(each_example_gets_its_row)
{
	const struct example *e;

	for (e = examples; e->what; e++) {
		struct layout layout = analyse(e->code.bytes, e->code.size, e->code.class);
		const struct jitframe_row *row = row_at(layout, e->offset);

		EXPECT_TRUE(row->base == e->row.base && row->cfa == e->row.cfa &&
			    row->bp == e->row.bp && row->reason == e->row.reason &&
			    (row->flags & JITFRAME_ROW_RA_REGISTERS) == e->row.flags)
			TH_LOG("%s: base %u cfa %d bp %d flags %#x reason %u", e->what, row->base,
			       row->cfa, row->bp, row->flags, row->reason);
		free(layout.rows);
	}
}

/*
 * analyse() asserts that the shortcut for standard frames gives the same rows as the full analysis.
 * The programs' branches have random targets, and every second program has one byte overwritten.
 */
CASE(the_shortcut_agrees_with_following_every_path)
{
	unsigned int programs = 10 * FUNCTIONS, standard = 0, i;

	srand(atoi(getenv("SEED") ?: "1"));
	for (i = 0; i < programs; i++) {
		char code[MAX_PROGRAM];
		size_t size = random_program(code);
		struct layout layout;

		if (i % 2)
			code[rand() % size] = rand();
		layout = analyse(code, size, JITFRAME_CODE_BPF_PROG);
		standard += layout.standard;
		free(layout.rows);
	}
	printf("# %u of %u programs took the shortcut\n", standard, programs);
	EXPECT_GT(standard, programs / 4);
	EXPECT_LT(standard, programs - programs / 4);
}

CASE(too_many_states_are_refused)
{
	static char code[2 * JITFRAME_MAX_ROWS * INSN_SIZE];
	struct layout layout;
	size_t i;

	for (i = 0; i < sizeof(code); i += 2 * INSN_SIZE)
		memcpy(code + i, PUSH POP, 2 * INSN_SIZE);
	layout = analyse(code, sizeof(code), JITFRAME_CODE_PLAIN);
	EXPECT_EQ(layout.rows[0].reason, JITFRAME_TOO_COMPLEX);
	EXPECT_EQ(layout.nr_rows, 2);
	free(layout.rows);
}

/*
 * Each block branches to the one before it, so a conflict of stack depths in the last block has to
 * propagate backwards through all of them.  That must take at most two more visits for each block.
 */
CASE(work_is_linear)
{
	const size_t blocks = 1000000;
	char *code = malloc(4 * (blocks + 3));
	struct layout layout = analyse(code, backward_branches(code, blocks), JITFRAME_CODE_PLAIN);

	EXPECT_EQ(row_at(layout, INSN_SIZE)->reason, JITFRAME_CONFLICT);
	EXPECT_GE(layout.revisits, blocks);
	EXPECT_LE(layout.revisits, 2 * blocks);
	free(layout.rows);
	free(code);
}

TEST_HARNESS_MAIN
