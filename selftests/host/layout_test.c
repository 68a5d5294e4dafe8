// SPDX-License-Identifier: GPL-2.0
/* The analyser, on random functions and on the cases that it must refuse. */
#include <kselftest_harness.h>

#include "analyse.h"
#include "generate.h"

#define FUNCTIONS	20000

FIXTURE(analyser) {};
FIXTURE_SETUP(analyser) {}
FIXTURE_TEARDOWN(analyser) {}

/* The limit only catches hangs: these run at a low priority, beside two guests. */
#define CASE(name)	TEST_F_TIMEOUT(analyser, name, 600)

static bool is_true(const struct jitframe_row *row, const struct truth *truth)
{
	int depth = row->base == JITFRAME_SP ? truth->sp : truth->bp;

	return (row->base == JITFRAME_SP || row->base == JITFRAME_BP) && depth &&
	       row->cfa == depth && (row->bp ? row->bp == -truth->saved : truth->bp_is_callers);
}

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

struct example {
	const char *what;
	struct {
		const char *bytes;
		size_t size;
		enum jitframe_code class;
	} code;
	unsigned int offset;
	struct jitframe_row row;	/* expected there */
};

#define CODE(text, kind)	{ .bytes = text, .size = sizeof(text) - 1, .class = kind }
#define PLAIN(bytes)		CODE(bytes, JITFRAME_CODE_PLAIN)
#define PROG(bytes)		CODE(bytes, JITFRAME_CODE_BPF_PROG)
#define TRAMPOLINE(bytes)	CODE(bytes, JITFRAME_CODE_BPF_TRAMPOLINE)
#define UNKNOWN(why)		{ .reason = JITFRAME_##why }
#define ROW(reg, size, save)	{ .base = JITFRAME_##reg, .cfa = size, .bp = save }
#define FRAME			"\x55\x48\x89\xe5"

static const struct example examples[] = {
	{ "paths that disagree", PLAIN("\x74\x01\x50\x90\xc3"), 3, UNKNOWN(CONFLICT) },
	{ "a loop that pushes", PLAIN("\x90\x50\x75\xfd\xc3"), 1, UNKNOWN(CONFLICT) },
	{ "the code before them", PLAIN("\x90\x50\x75\xfd\xc3"), 0, ROW(SP, 8, 0) },
	{ "an aligned rsp", PLAIN("\x48\x83\xe4\xf0\xc3"), 4, UNKNOWN(SP_LOST) },
	{ "a 32-bit write to rsp", PLAIN("\x83\xec\x08\xc3"), 3, UNKNOWN(SP_LOST) },
	{ "pop %rsp", PLAIN("\x50\x5c\xc3"), 2, UNKNOWN(SP_LOST) },
	{ "xchg with rbp", PLAIN("\x48\x95\xc3"), 2, UNKNOWN(BP_LOST) },
	{ "VEX writing rbp", PLAIN("\xc4\xe2\xd0\xf3\xc8\xc3"), 5, UNKNOWN(BP_LOST) },
	{ "cr0 to rbp", PLAIN("\x0f\x20\xc5\xc3"), 3, UNKNOWN(BAD_INSN) },
	{ "a save below rsp", PLAIN("\x48\x89\x6c\x24\xf8\x31\xed\xc3"), 7, UNKNOWN(BP_LOST) },
	{ "a save that was popped", PLAIN("\x55\x58\x31\xed\xc3"), 4, UNKNOWN(BP_LOST) },
	{ "a wide store on it", PLAIN(FRAME "\x0f\x11\x45\xf8\xc9\xc3"), 8, UNKNOWN(BP_LOST) },
	{ "a store beside the save", PLAIN(FRAME "\x88\x45\xff\xc9\xc3"), 7, ROW(BP, 16, -16) },
	{ "a per-CPU store", PLAIN(FRAME "\x65\x89\x45\x00\xc9\xc3"), 8, ROW(BP, 16, -16) },
	{ "rbp saved through rdx", PLAIN("\x50\x48\x89\xea\x48\x89\x14\x24\x31\xed\x5d\xc3"), 10,
	  ROW(SP, 16, -16) },
	{ "a popped return address", PLAIN("\x58\x90\xff\xe0"), 1, UNKNOWN(BAD_DEPTH) },
	{ "a huge frame", PLAIN("\x48\x81\xec\x00\x00\x01\x00\xc3"), 7, UNKNOWN(BAD_DEPTH) },
	{ "a return with a frame", PLAIN("\x50\xc3"), 0, UNKNOWN(BAD_EXIT) },
	{ "a jump table", PLAIN(FRAME "\xff\xe0"), 0, UNKNOWN(BAD_EXIT) },
	{ "overlapping code", PLAIN("\x74\x01\xb8\xc3\x00\x00\x00\xc3"), 0, UNKNOWN(OVERLAP) },
	{ "a cut instruction", PLAIN("\x90\xb8\x00"), 0, UNKNOWN(BAD_INSN) },
	{ "a 16-bit push", PLAIN("\x66\x50\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "enter", PLAIN("\xc8\x08\x00\x00\xc9\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "iret", PLAIN("\x48\xcf"), 0, UNKNOWN(BAD_INSN) },
	{ "a call for its address", PLAIN("\xe8\x00\x00\x00\x00\x58\xc3"), 0, UNKNOWN(BAD_INSN) },
	{ "a local function", PLAIN("\x50\xe8\x02\x00\x00\x00\x58\xc3\xc3"), 8, ROW(SP, 8, 0) },
	{ "unreached code", PLAIN("\xc3\x50\x58\xc3"), 1, UNKNOWN(UNREACHED) },
	{ "padding", PLAIN("\xc3\xcc\xcc"), 1, UNKNOWN(NOT_CODE) },
	{ "FineIBT's preamble", PLAIN("\x74\x07\x0f\x0b\x90\x66\x0f\x1f\x00\xc3"), 5,
	  UNKNOWN(NOT_CODE) },
	{ "data", CODE("\xc3\x12\x34", JITFRAME_CODE_THEN_DATA), 1, UNKNOWN(NOT_CODE) },
	{ "a replaced program", PROG("\xe9\x11\x11\x11\x11" FRAME "\xc9\xc3"), 5, ROW(SP, 8, 0) },
	{ "a patch under way", PROG("\xcc\x50\x50\x50\x50" FRAME "\xc9\xc3"), 5, ROW(SP, 8, 0) },
	{ "a goto's target", PROG(FRAME "\xff\xe0\xcc\x90\xc9\xc3"), 7, ROW(BP, 16, -16) },
	{ "an exception callback", PROG("\x48\x89\xf4\x48\x89\xd5\xc9\xc3"), 3, ROW(DX, 16, -16) },
	{ "half of one", PROG("\x48\x89\xf4\x90\xc9\xc3"), 4, UNKNOWN(SP_LOST) },
	{ "a skipped frame", TRAMPOLINE(FRAME "\xc9\x48\x83\xc4\x08\xc3"), 9, ROW(SP, 8, 0) },
	{ "a retired trampoline", TRAMPOLINE(FRAME "\xe9\x01\x00\x00\x00\x90\xc9\xc3"), 9,
	  ROW(BP, 16, -16) },
};

CASE(each_example_gets_its_row)
{
	const struct example *e;

	for (e = examples; e < examples + ARRAY_SIZE(examples); e++) {
		struct layout layout = analyse(e->code.bytes, e->code.size, e->code.class);
		const struct jitframe_row *row = row_at(layout, e->offset);

		EXPECT_TRUE(row->base == e->row.base && row->cfa == e->row.cfa &&
			    row->bp == e->row.bp && row->reason == e->row.reason)
			TH_LOG("%s: base %u cfa %d bp %d reason %u", e->what, row->base, row->cfa,
			       row->bp, row->reason);
		free(layout.rows);
	}
}

/* analyse() compares the two.  Branches lead anywhere, and every other program has a bad byte. */
CASE(the_shortcut_agrees_with_following_every_path)
{
	static const char *const pieces[] = {
		"\x53", "\x41\x5d", "\x31\xc0", "\x48\x89\xfb", "\x48\x83\xec\x10", "\x89\x45\xf8",
		"\x48\x8b\x45\xf0", "\xe8\x11\x22\x33\x44", "\xff\xd0", "\x74", "\xeb",
	};
	static const char *const exits[] = {
		"\xc9\xc3", "\xc9\xc3\xcc", "\xc9\xe9\x11\x22\x33\x44",
	};
	unsigned int programs = 10 * FUNCTIONS, standard = 0, i;

	srand(atoi(getenv("SEED") ?: "1"));
	for (i = 0; i < programs; i++) {
		char code[128], *end = stpcpy(code, "\xf3\x0f\x1e\xfa\x66\x90" FRAME);
		int left = 1 + rand() % 12, exit_at = rand() % left;
		struct layout layout;

		while (left--) {
			end = stpcpy(end, pieces[rand() % ARRAY_SIZE(pieces)]);
			if (end[-1] == '\x74' || end[-1] == '\xeb')
				*end++ = rand() % 32 - 16;
			if (left == exit_at)
				end = stpcpy(end, exits[rand() % ARRAY_SIZE(exits)]);
		}
		if (i % 2)
			code[rand() % (end - code)] = rand();
		layout = analyse(code, end - code, JITFRAME_CODE_BPF_PROG);
		standard += layout.standard;
		free(layout.rows);
	}
	printf("# %u of %u programs took the shortcut\n", standard, programs);
	EXPECT_GT(standard, programs / 4);
	EXPECT_LT(standard, programs - programs / 4);
}

CASE(too_many_states_are_refused)
{
	static char code[2 * JITFRAME_MAX_ROWS];
	struct layout layout;
	size_t i;

	for (i = 0; i < sizeof(code); i++)
		code[i] = i % 2 ? 0x58 : 0x50;
	layout = analyse(code, sizeof(code), JITFRAME_CODE_PLAIN);
	EXPECT_EQ(layout.rows[0].reason, JITFRAME_TOO_COMPLEX);
	EXPECT_EQ(layout.nr_rows, 2);
	free(layout.rows);
}

/* Every byte of the run starts a branch, so there are more than one for each two bytes. */
CASE(overlapping_branches_fit_the_queue)
{
	char code[86] = "\xf3\x0f\x49\x83\x3f\xfe\xb7\x7a\xc0\x74\xe7\x4c\x89\xe8\x48\x8b\x5d";
	struct layout layout;

	memset(code + 17, 0xe3, 64);
	memcpy(code + 81, "\x5d\x5b\xc9\xc3\xcc", 5);
	layout = analyse(code, sizeof(code), JITFRAME_CODE_BPF_PROG);
	EXPECT_EQ(layout.rows[0].reason, JITFRAME_OVERLAP);
	free(layout.rows);
}

/* Each block branches to the one before, and news of a conflict travels from the last. */
CASE(work_is_linear)
{
	const size_t blocks = 1000000;
	char *code = malloc(2 * blocks + 4);
	struct layout layout;
	size_t i;

	code[0] = 0x90;
	for (i = 0; i < blocks; i++)
		memcpy(code + 1 + 2 * i, i ? "\x75\xfc" : "\x75\xfe", 2);
	memcpy(code + 1 + 2 * blocks, "\x50\xeb\xfb", 3);
	layout = analyse(code, 2 * blocks + 4, JITFRAME_CODE_PLAIN);
	EXPECT_EQ(row_at(layout, 1)->reason, JITFRAME_CONFLICT);
	EXPECT_GE(layout.revisits, blocks);
	EXPECT_LE(layout.revisits, 2 * blocks);
	free(layout.rows);
	free(code);
}

TEST_HARNESS_MAIN
