// SPDX-License-Identifier: GPL-2.0
/*
 * Unit tests of jf_read_ahead(), which finds the return address in compiled code by reading the
 * instructions that follow the pc.  They cover both what compilers emit and what they never would.
 */
#include <kselftest_harness.h>

#include "compiled.h"
#include "cpu.h"
#include "compiled/compiled.h"

/*
 * Join @first and @second in a buffer of just that size, so that ASan catches any read beyond it.
 */
static u8 *copy_of(struct bytes first, struct bytes second)
{
	u8 *code = malloc(first.size + second.size);

	memcpy(code, first.start, first.size);
	if (second.size)
		memcpy(code + first.size, second.start, second.size);
	return code;
}

/* Set up the functions and the kprobe that @reading describes, and read ahead from its pc. */
static struct jf_answer answer_to(const struct reading *reading)
{
	u8 *code = copy_of(reading->code, reading->next), *end = code + reading->code.size;
	const struct jf_function functions[] = {
		{ code, end, reading->author == TRACED ? code : NULL, reading->author == GAP },
		{ end, end + reading->next.size },
	};
	struct jf_answer answer;

	text = (struct text){ functions, 2 };
	if (reading->displaced.size) {
		text.probed = code + reading->probed;
		text.displaced = reading->displaced.start;
		text.nr_displaced = reading->displaced.size;
	}
	answer = read_ahead(code + reading->pc);
	free(code);
	return answer;
}

TEST(each_example_has_its_answer)
{
	const struct reading *reading;

	for (reading = readings; reading->what; reading++) {
		const struct jf_answer answer = answer_to(reading);

		EXPECT_TRUE(answer.finding == reading->finding && answer.offset == reading->offset)
			TH_LOG("%s: finding %d, offset %d", reading->what, answer.finding,
			       answer.offset);
	}
}

/*
 * Build a function of @count copies of the @size bytes at @filler, followed by a return.  Read
 * ahead from the second copy, and return the finding.
 */
static enum jf_finding finding_after(const char *filler, size_t size, size_t count,
				     enum author author)
{
	char *code = malloc(size * count + INSN_SIZE);
	struct reading reading = { "", author, { code, size * count + INSN_SIZE }, size };
	enum jf_finding finding;

	memcpy(code + size * count, RET, INSN_SIZE);
	while (count--)
		memcpy(code + size * count, filler, size);
	finding = answer_to(&reading).finding;
	free(code);
	return finding;
}

TEST(the_budget_is_kept)
{
	const size_t most = JF_AHEAD_BYTES / INSN_SIZE, fork_size = sizeof(SKIP_ONE NOP) - 1;

	EXPECT_LT(finding_after(NOP, INSN_SIZE, most, TRACED), JF_OUTSIDE);
	EXPECT_EQ(finding_after(NOP, INSN_SIZE, most + 1, TRACED), JF_TOO_LONG);
	EXPECT_LT(finding_after(SKIP_ONE NOP, fork_size, 8, BY_HAND), JF_OUTSIDE);
	EXPECT_EQ(finding_after(SKIP_ONE NOP, fork_size, 2 * JF_AHEAD_PATHS, BY_HAND), JF_TOO_LONG);
	EXPECT_LT(finding_after(SKIP_ONE NOP, fork_size, 2 * JF_AHEAD_PATHS, TRACED), JF_OUTSIDE);
}

TEST(a_cached_answer_is_dropped_when_the_code_changes)
{
	static const char leaf[] = NOP NOP NOP NOP NOP NOP NOP NOP
				   NOP NOP NOP NOP NOP NOP NOP NOP RET;
	u8 *code = copy_of((struct bytes){ leaf, sizeof(leaf) - 1 }, (struct bytes){});
	struct jf_function function = { code, code + sizeof(leaf) - 1 };

	text = (struct text){ &function, 1 };
	EXPECT_EQ(jf_recall_answer(code, &function, JF_ALL_PATHS).finding, JF_OUTSIDE);
	EXPECT_LT(read_ahead(code).finding, JF_OUTSIDE);
	EXPECT_LT(jf_recall_answer(code, &function, JF_ALL_PATHS).finding, JF_OUTSIDE);
	EXPECT_EQ(jf_recall_answer(code, &function, JF_ONE_PATH).finding, JF_OUTSIDE);

	memcpy(code + 8 * INSN_SIZE, SPIN, sizeof(SPIN) - 1);
	EXPECT_EQ(read_ahead(code).finding, JF_UNSETTLED);
	memcpy(code, leaf, sizeof(leaf) - 1);
	EXPECT_LT(read_ahead(code).finding, JF_OUTSIDE);
	function.end -= INSN_SIZE;
	EXPECT_EQ(read_ahead(code).finding, JF_UNSETTLED);
	free(code);
}

TEST_HARNESS_MAIN
