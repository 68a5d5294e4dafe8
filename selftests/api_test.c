// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe's exported functions, called from another module, jf_api.  A region is a registered
 * range of code, and each of its rows gives the frame's layout from some offset on.
 */
#include <pthread.h>

#include "lib/api.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

CASE(refusal_of_bad_ranges)
{
	struct jfa_call call;
	int shift;

	open_api();
	call = valid(128);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	for (shift = -63; shift < 64; shift += 63)
		EXPECT_TRUE(refuses(JFA_REGISTER, valid(128 + shift), EEXIST, "overlaps another"));
	call = valid(0);
	call.size = 1024;
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EEXIST, "overlaps another"));
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EEXIST, "which belongs to jf_api"));
	call.size = 0;
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EINVAL, "empty"));
	call.size = JITFRAME_MAX_SIZE + 1;
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EFBIG, "larger than 256 MiB"));

	call = valid(0);
	call.start = -32;
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EOVERFLOW, "wraps"));
	call.start = symbol_address(SYSCALL_ENTRY);
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EPERM, "vmlinux or a module"));
	call.start = strtoull(read_file("/sys/module/jf_api/sections/.text"), NULL, 16);
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EPERM, "vmlinux or a module"));
	call.start = (uintptr_t)&call;
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EFAULT, "isn't mapped"));
	EXPECT_TRUE(refuses(JFA_REGISTER, valid(JFA_ARENA_SIZE - 1), EFAULT, "isn't mapped"));

	EXPECT_TRUE(refuses(JFA_UNREGISTER, valid(129), ENOENT, "no region that starts there"));
	EXPECT_TRUE(refuses(JFA_UPDATE, valid(0), ENOENT, "no region that starts there"));
	call.start = region_of(load_long_program(2)).start;
	EXPECT_TRUE(refuses(JFA_UNREGISTER, call, ENOENT, "no region that starts there"));
}

CASE(refusal_of_bad_rows)
{
	static const struct bad_rows bad[] = {
		{ { SP_ROW(0, 8), SP_ROW(9, 16), SP_ROW(4, 8) }, EILSEQ, "aren't sorted" },
		{ { SP_ROW(0, 8), SP_ROW(4, 16), SP_ROW(4, 8) }, EILSEQ, "aren't sorted" },
		{ { SP_ROW(1, 8), SP_ROW(2, 16), SP_ROW(3, 8) }, EILSEQ, "from offset 0" },
		{ { SP_ROW(0, 8), SP_ROW(2, 16), SP_ROW(64, 8) }, ERANGE, "outside the region" },
		{ { SP_ROW(0, JITFRAME_MAX_FRAME + 8) }, EDOM, "larger than the stack" },
		{ { { .base = JITFRAME_BP, .cfa = 16 } }, EDOM, "without saving" },
		{ { { .base = 9, .cfa = 8 } }, EINVAL, "unknown base" },
		{ { { .base = JITFRAME_SP, .flags = JITFRAME_ROW_DETOUR } }, EINVAL, "no origin" },
	};
	static struct jitframe_row many[JITFRAME_MAX_ROWS + 1];
	struct jfa_call call;
	unsigned int i;

	open_api();
	EXPECT_TRUE(refuses_rows(bad, ARRAY_SIZE(bad)));

	for (i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct jitframe_row)SP_ROW(i, 8 + i % 2 * 8);
	call = with_rows(4096, many, ARRAY_SIZE(many));
	call.size = ARRAY_SIZE(many);
	EXPECT_TRUE(refuses(JFA_REGISTER, call, E2BIG, "too many rows"));
	call.nr_rows--;
	EXPECT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(cfa_at(4096 + 12345), 16);
}

CASE(refusal_of_bad_names)
{
	struct jfa_call call;

	open_api();
	call = valid(0);
	snprintf(call.kind, sizeof(call.kind), "two words");
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EINVAL, "the kind isn't made of"));
	memset(call.kind, 'k', 24);
	EXPECT_TRUE(refuses(JFA_REGISTER, call, ENAMETOOLONG, "the kind is too long"));

	call = valid(0);
	call.name[0] = '\0';
	EXPECT_TRUE(refuses(JFA_REGISTER, call, EINVAL, "name is missing"));
	memset(call.name, 'n', 512);
	EXPECT_TRUE(refuses(JFA_REGISTER, call, ENAMETOOLONG, "the name is too long"));
	call.name[511] = '\0';
	EXPECT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

CASE(refusal_lines_are_rate_limited)
{
	struct jfa_call call;
	unsigned int i;

	open_api();
	log_mark();
	for (i = 0; i < 1000; i++) {
		call = valid(0);
		api(JFA_UNREGISTER, &call);
	}
	EXPECT_EQ(read_stat("refused"), 1000);
	EXPECT_LT(count_of(log_since_mark(), "refused a call"), 500);
}

CASE(api_finds_a_region_until_it_is_unregistered)
{
	const struct jitframe_row rows[] = { SP_ROW(0, 8), SP_ROW(10, 24), { .offset = 20 } };
	struct jfa_call call;

	open_api();
	call = with_rows(64, rows, ARRAY_SIZE(rows));
	call.atomic = 1;
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(cfa_at(63), -1);
	EXPECT_EQ(cfa_at(64 + 9), 8);
	EXPECT_EQ(cfa_at(64 + 10), 24);
	EXPECT_EQ(cfa_at(64 + 63), 0);
	EXPECT_EQ(cfa_at(64 + 64), -1);
	EXPECT_STREQ(region_at(read_regions(), arena + 64)->layout, "partial");

	ASSERT_EQ(api(JFA_UNREGISTER, &call), 0);
	EXPECT_EQ(cfa_at(64), -1);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

CASE(api_names_stay_text)
{
	struct jfa_call call;

	open_api();
	call = valid(0);
	snprintf(call.name, sizeof(call.name), "%s", "a b\nffff\\\t\033\xc3\xa9%s");
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_STREQ(region_at(read_regions(), arena)->name,
		     "a\\040b\\012ffff\\134\\011\\033\\303\\251%s");
	call.start += 5;
	ASSERT_EQ(api(JFA_SYMBOL, &call), 0);
	EXPECT_STREQ(call.name, "a_b_ffff\\____%s+0x5/0x40");
}

/* Keep switching the region between two sets of rows, by updates and by replacements. */
static void *flip_rows(void *unused)
{
	const struct jitframe_row rows[][2] = {
		{ SP_ROW(0, 16), SP_ROW(8, 24) },
		{ SP_ROW(0, 32), SP_ROW(32, 40) },
	};
	unsigned int i;

	for (i = 0; i < 4000; i++) {
		struct jfa_call call = with_rows(0, rows[i % 2], 2);

		call.flags = REPLACE;
		must(!api(i % 4 < 2 ? JFA_UPDATE : JFA_REGISTER, &call));
	}
	return NULL;
}

CASE(api_replaces_rows_atomically)
{
	unsigned int seen[2] = {};
	struct jfa_call call;
	pthread_t thread;

	open_api();
	call = with_rows(0, (struct jitframe_row[]){ SP_ROW(0, 24) }, 1);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	must(!pthread_create(&thread, NULL, flip_rows, NULL));
	do {
		int cfa = cfa_at(16);

		ASSERT_TRUE(cfa == 24 || cfa == 32);
		seen[cfa == 32]++;
	} while (pthread_tryjoin_np(thread, NULL));
	EXPECT_GT(seen[1], 0);
	EXPECT_EQ(count_regions("test"), 1);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

CASE(api_derives_rows_again_after_a_patch)
{
	struct jfa_call call;

	open_api();
	call = WITH_CODE(PUSH NOP POP RET);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(cfa_at(INSN_SIZE), 16);
	call = WITH_CODE(NOP NOP NOP RET);
	ASSERT_EQ(api(JFA_UPDATE, &call), 0);
	EXPECT_EQ(cfa_at(INSN_SIZE), LEAF_CFA);
}

CASE(api_derives_large_code_from_atomic_context)
{
	static char code[65536];
	struct jfa_call call;
	size_t at;

	open_api();
	for (at = 0; at < sizeof(code); at += INSN_SIZE)
		memcpy(code + at, at ? NOP : PUSH, INSN_SIZE);
	memcpy(code + sizeof(code) - 2 * INSN_SIZE, POP RET, 2 * INSN_SIZE);
	call = with_code(code, sizeof(code));
	call.atomic = 1;
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_STREQ(region_at(read_regions(), arena)->layout, "exact");
	EXPECT_EQ(cfa_at(40000), 16);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

CASE(api_says_where_paths_conflict)
{
	struct jfa_call call;
	char rows[128];

	open_api();
	call = WITH_CODE(SKIP_ONE PUSH NOP RET);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_STREQ(region_at(read_regions(), arena)->layout, "partial");
	snprintf(rows, sizeof(rows), " test_code\n\t+0x0000 %s\n\t+0x%04zx %s\n", LEAF_ROW,
		 sizeof(SKIP_ONE PUSH) - 1, "unknown conflict");
	EXPECT_TRUE(contains(read_file(LAYOUTS), rows));
}

CASE(api_steps_rightly_while_the_region_comes_and_goes)
{
	struct jfa_call call = {};

	open_api();
	EXPECT_EQ(api(JFA_RACE, &call), 0);
	EXPECT_GT(call.count, 0);
}

/*
 * Make the worker's allocations fail, and expect it to retry by itself.  Opening a file in debugfs
 * would run the worker at once, so the wait uses only cfa_at().
 */
CASE(api_derives_rows_once_there_is_memory)
{
	struct jfa_call call;
	unsigned int skip;

	open_api();
	/*
	 * The worker allocates twice: for the analysis, and then for the region's new copy.  Fail
	 * each allocation in turn.
	 */
	for (skip = 0; skip < 2; skip++) {
		call = WITH_CODE(PUSH NOP POP RET);
		call.size = 16384;
		call.text = (uintptr_t)memcpy(calloc(1, call.size), (void *)call.text,
					      4 * INSN_SIZE);
		call.atomic = 1;
		fail_jitframe_allocations(1 + skip, 3);
		ASSERT_EQ(api(JFA_REGISTER, &call), 0);
		ASSERT_TRUE(eventually(PATIENCE, cfa_at(INSN_SIZE) == 16));
		EXPECT_EQ(read_stat("no_memory"), 3 * (1 + skip));
		ASSERT_EQ(api(JFA_UNREGISTER, &call), 0);
	}
}

CASE(api_derives_rows_without_a_region)
{
	struct jitframe_row rows[8];
	struct jfa_call call;

	open_api();
	call = WITH_CODE(PUSH NOP POP RET "data");
	call.rows = (uintptr_t)rows;
	call.nr_rows = ARRAY_SIZE(rows);
	ASSERT_EQ(api(JFA_DERIVE, &call), 0);
	ASSERT_EQ(call.count, 4);
	EXPECT_TRUE(!rows[0].offset && rows[0].base == JITFRAME_SP && rows[0].cfa == LEAF_CFA);
	EXPECT_TRUE(rows[1].offset == INSN_SIZE && rows[1].base == JITFRAME_SP &&
		    rows[1].cfa == 16);
	EXPECT_TRUE(rows[2].offset == 3 * INSN_SIZE && rows[2].base == JITFRAME_SP &&
		    rows[2].cfa == LEAF_CFA);
	EXPECT_TRUE(rows[3].offset == 4 * INSN_SIZE && !rows[3].base &&
		    rows[3].reason == JITFRAME_UNREACHED);
	EXPECT_EQ(count_regions("test"), 0);

	call.code = JITFRAME_CODE_THEN_DATA;
	ASSERT_EQ(api(JFA_DERIVE, &call), 0);
	EXPECT_EQ(rows[3].reason, JITFRAME_NOT_CODE);
	call.nr_rows = 1;
	ASSERT_EQ(api(JFA_DERIVE, &call), 0);
	EXPECT_TRUE(call.count == 1 && !rows[0].base && rows[0].reason == JITFRAME_TOO_COMPLEX);

	call.code = JITFRAME_CODE_BPF_TRAMPOLINE + 1;
	EXPECT_EQ(api(JFA_DERIVE, &call), EINVAL);
	call.code = JITFRAME_CODE_PLAIN;
	call.nr_rows = 0;
	EXPECT_EQ(api(JFA_DERIVE, &call), EINVAL);
}

static unsigned int unregister_range(uint64_t start, uint64_t size)
{
	struct jfa_call call = { .start = start, .size = size };

	must(!api(JFA_UNREGISTER_RANGE, &call));
	return call.count;
}

CASE(api_unregisters_the_owners_regions_in_a_range)
{
	struct jfa_call call;
	unsigned int i;
	int program;

	open_api();
	program = load_long_program(2);
	for (i = 0; i < 5; i++) {
		call = valid(64 * i);
		ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	}
	EXPECT_EQ(unregister_range(arena + 64, 0), 0);
	/*
	 * This range runs from the last byte of the second region to the first byte of the fourth.
	 */
	EXPECT_EQ(unregister_range(arena + 127, 66), 3);
	for (i = 0; i < 5; i++)
		EXPECT_EQ(cfa_at(64 * i), i % 4 ? -1 : 8);
	EXPECT_EQ(unregister_range(arena + 64, 192), 0);
	EXPECT_EQ(unregister_range(arena, UINT64_MAX), 2);
	EXPECT_EQ(unregister_range(0, UINT64_MAX), 0);
	EXPECT_STREQ(region_of(program).layout, "exact");
}

CASE(api_hides_hardened_regions_with_bpf)
{
	const unsigned int flags[] = { LISTED, LISTED | HARDENED, 0 };
	const char *const files[] = { REGIONS, HISTORY };
	struct jfa_call call;
	unsigned int i, file;
	char start[32];

	open_api();
	for (i = 0; i < ARRAY_SIZE(flags); i++) {
		call = valid(128 * i);
		call.flags = flags[i];
		ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	}
	swap_number(HARDEN, 0);
	EXPECT_EQ(count_of(read_added_symbols(), " test_code"), 1);

	for (file = 0; file < ARRAY_SIZE(files); file++) {
		for (i = 0; i < ARRAY_SIZE(flags); i++) {
			snprintf(start, sizeof(start), "%lx-", arena + 128 * i);
			swap_number(HARDEN, 0);
			EXPECT_TRUE(contains(read_file(files[file]), start));
			swap_number(HARDEN, 1);
			EXPECT_EQ(contains(read_file(files[file]), start), flags[i] == LISTED);
		}
		EXPECT_FALSE(contains(read_added_symbols(), " test_code"));
		unregister_range(arena, JFA_ARENA_SIZE);
	}
}

CASE(api_cleans_up_after_a_careless_module)
{
	struct jfa_call call;

	open_api();
	call = valid(0);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	call = valid(64);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	close_api();
	log_mark();
	unload("jf_api");
	EXPECT_TRUE(contains(log_since_mark(), "jf_api is unloading with 2 regions"));
	EXPECT_EQ(count_regions("test"), 0);
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

CASE(api_gives_the_sample_a_name_and_its_callers)
{
	const char *frames = "sample_callback sample_generated sample_show seq_read_iter";

	load("jitframe", "");
	load("jitframe_sample", "layout=none");
	EXPECT_FALSE(contains(read_file(DEBUGFS "jitframe_sample"),
			      STOCK_NEEDS_SYMBOLS ? "sample_show" : "sample_generated"));
	unload("jitframe_sample");
	load("jitframe_sample", "");
	EXPECT_TRUE(expect_frames(read_file(DEBUGFS "jitframe_sample"), frames));
	EXPECT_EQ(count_differences_from_kallsyms(), 0);
}

TEST_HARNESS_MAIN
