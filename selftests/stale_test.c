// SPDX-License-Identifier: GPL-2.0
/*
 * A region, which is jitframe's record of a range of generated code, must go when its code is
 * freed.  If a third party (here jf_api) frees its code and leaves the region behind, jitframe must
 * remove that stale region before other code runs at its address.
 */
#include <pthread.h>

#include "lib/api.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/variants.h"
#include "lib/workloads.h"

#define PREAMBLE_SIZE	16
#define PAGE		((uint64_t)getpagesize())
#define NR_PAGES	16
#define NR_VMALLOC_PAGES 256
#define LEFT_STALE	"jitframe: jf_api left a stale test region "

#ifdef __x86_64__
#define TRACER_WORKLOAD	"function_tracer"
#else
#define TRACER_WORKLOAD	(has_fentry() ? "fexit" : "fexit_on_program")
#endif

static void expect_no_feature_lost(struct __test_metadata *_metadata)
{
	EXPECT_EQ(count_of(read_file(FEATURES), " off "), 0);
	EXPECT_EQ(read_stat("missed_deaths"), 0);
}

/* Give the code at @entry the symbol that a FineIBT kernel gives to a program's preamble. */
static void add_preamble_symbol(uint64_t entry)
{
	struct jfa_call call = {
		.start = entry - PREAMBLE_SIZE,
		.size = PREAMBLE_SIZE,
		.name = "__cfi_bpf_prog_0123456789abcdef_long",
	};

	must(!api(JFA_ADD_KSYM, &call));
}

static void delete_symbol(void)
{
	must(!api(JFA_DEL_KSYM, &(struct jfa_call){}));
}

/*
 * A program this large has memory of its own, so the kernel frees it without calling PACK_SITE.
 * The region of its preamble must go all the same.
 */
CASE_OF(unhardened, a_preamble_dies_with_a_program_larger_than_a_pack)
{
	struct region program;
	int fd;

	open_api();
	/*
	 * Without FineIBT, the code may start too near the start of its page to leave room for a
	 * preamble.  Load the program again until there is room.
	 */
	for (;; close(fd)) {
		fd = load_long_program(400000);
		ASSERT_GT(fd, 0);
		program = region_of(fd);
		if (program.start % PAGE >= PREAMBLE_SIZE)
			break;
	}
	ASSERT_GT(program.end - program.start, 2 << 20);
	if (!has_region_at(program.start - 1))
		add_preamble_symbol(program.start);
	ASSERT_TRUE(has_region_at(program.start - 1));

	delete_symbol();
	close(fd);
	ASSERT_TRUE(eventually(PATIENCE, !has_region_at(program.start)));
	EXPECT_FALSE(has_region_at(program.start - 1));
	load("jf_leaves", "");
	expect_no_feature_lost(_metadata);
}

CASE(a_preamble_gets_no_region_if_its_death_would_go_unseen)
{
	ASSERT_EQ(load_without_site("bpf_jit_free"), 0);
	open_api();
	add_preamble_symbol(arena + PREAMBLE_SIZE);
	EXPECT_FALSE(has_region_at(arena));
	EXPECT_TRUE(feature_is("bpf-trampoline", "on"));
}

/* Register a region of jf_api's with @size bytes at @start.  Returns 0 or a positive errno. */
static int register_range(uint64_t start, uint64_t size)
{
	struct jfa_call call = valid(0);

	call.start = start;
	call.size = size;
	return api(JFA_REGISTER, &call);
}

static void unregister_all(void)
{
	must(!api(JFA_UNREGISTER_RANGE, &(struct jfa_call){ .size = UINT64_MAX }));
}

/*
 * Allocate a page with @command, which is JFA_ALLOCATE or JFA_VMALLOC, register a region that
 * covers it, and return its address.
 */
static uint64_t register_new_page(unsigned long command)
{
	struct jfa_call call = {};

	must(!api(command, &call) && !register_range(call.start, PAGE));
	return call.start;
}

static void free_page(uint64_t start)
{
	must(!api(JFA_FREE, &(struct jfa_call){ .start = start }));
}

/*
 * Leave stale regions on the first @count free pages that @command gives: allocate and register
 * the pages, and then free them without unregistering.
 */
static void register_and_free_pages(unsigned long command, unsigned int count)
{
	uint64_t pages[count];
	unsigned int i;

	for (i = 0; i < count; i++)
		pages[i] = register_new_page(command);
	for (i = 0; i < count; i++)
		free_page(pages[i]);
}

static bool overlaps_test_region(struct regions regions, uint64_t start, uint64_t end)
{
	const struct region *region;

	for_each_region(region, regions)
		if (!strcmp(region->kind, "test") && region->start < end && region->end > start)
			return true;
	return false;
}

/* Return the youngest region of @kind that was born at @since or later, or a zeroed region. */
static struct region born_since(const char *kind, double since)
{
	const struct regions regions = read_regions();
	const struct region *region;
	struct region youngest = {};

	for_each_region(region, regions)
		if (!strcmp(region->kind, kind) && region->born >= since &&
		    region->born > youngest.born)
			youngest = *region;
	return youngest;
}

/*
 * An arm64 kernel without BPF packs takes each image's page from the vmalloc area, where the
 * verifier and the maps allocate too.  Cover the first large gap there with one stale region, and
 * the small gaps with single pages.
 */
static void leave_stale_regions_in_vmalloc(void)
{
	struct jfa_call large = { .size = NR_VMALLOC_PAGES * PAGE };

	must(!api(JFA_VMALLOC, &large) && !register_range(large.start, large.size));
	register_and_free_pages(JFA_VMALLOC, NR_VMALLOC_PAGES);
	free_page(large.start);
}

/*
 * @dead is the region of code that has been freed.  Leave stale regions where the kernel will
 * probably put the next code of that kind.
 */
static void leave_stale_regions(const struct region *dead)
{
	uint64_t end = dead->end;

	/*
	 * kprobes reuses freed slots only once their page is full, and until then takes the next
	 * slot.  So cover the rest of the page.
	 */
	if (contains(dead->kind, "kprobe-"))
		end = (dead->start | (PAGE - 1)) + 1;
	/* This fails if the freed code had a page of its own, which is now unmapped. */
	if (!register_range(dead->start, end - dead->start))
		return;
	if (packs_programs())
		register_and_free_pages(JFA_ALLOCATE, NR_PAGES);
	else
		leave_stale_regions_in_vmalloc();
}

WORKLOAD_FIXTURE(reuse, one_of_each_kind);

/*
 * The kernel's allocators take the first place that fits.  So each round leaves stale regions
 * where the workload's code was in the round before, until its new code lands on one.
 */
CASE_OF(reuse, evicts_a_third_partys_stale_region)
{
	const struct workload *workload = variant->workload;
	unsigned int rounds = 10;
	struct region born = {};
	bool reported = false;
	char message[128];

	snprintf(message, sizeof(message), LEFT_STALE "where the kernel has put %s code",
		 workload->kind);
	open_api();
	/* Keep a filter in BPF's pack, so that the pack stays mapped when the workload stops. */
	open_filtered_socket();
	while (!reported && rounds--) {
		struct running running;
		struct regions stale;
		double start;
		long refused;

		unregister_all();
		if (born.start)
			leave_stale_regions(&born);
		stale = read_regions();
		refused = read_stat("refused");
		log_mark();

		start = now();
		start_workload(workload, &running);
		born = born_since(workload->kind, start);
		EXPECT_EQ(read_stat("refused"), refused);
		EXPECT_NE(born.start, 0);
		if (born.start)
			EXPECT_STREQ(born.layout, "exact");
		reported = overlaps_test_region(stale, born.start, born.end) &&
			 contains(log_since_mark(), message);
		workload->run(&running);
		stop_workload(workload, &running);
		ASSERT_TRUE(__test_passed(_metadata));
		ASSERT_TRUE(eventually(PATIENCE, !born_since(workload->kind, start).start));
	}
	EXPECT_TRUE(reported);
	expect_no_feature_lost(_metadata);
}

CASE(a_module_evicts_a_third_partys_stale_region)
{
	bool landed = false;
	unsigned int count;
	uint64_t text = 0;

	open_api();
	for (count = NR_PAGES; !landed && count <= 1024; count *= 2) {
		struct regions stale;

		unload("jf_leaves");
		unregister_all();
		register_and_free_pages(JFA_ALLOCATE, count);
		stale = read_regions();
		log_mark();
		load("jf_leaves", "");
		text = strtoull(read_file("/sys/module/jf_leaves/sections/.text"), NULL, 16);
		landed = overlaps_test_region(stale, text, text + 1);
	}
	ASSERT_TRUE(landed);
	EXPECT_FALSE(has_region_at(text));
	EXPECT_TRUE(contains(log_since_mark(), LEFT_STALE "where the kernel has put module code"));
	expect_no_feature_lost(_metadata);
}

/* The audit is run by expect_no_feature_lost(), when it reads the features file. */
CASE(an_audit_evicts_a_third_partys_region_in_unmapped_memory)
{
	uint64_t freed, living;

	open_api();
	freed = register_new_page(JFA_VMALLOC);
	living = register_new_page(JFA_VMALLOC);
	log_mark();
	free_page(freed);
	expect_no_feature_lost(_metadata);
	EXPECT_FALSE(has_region_at(freed));
	EXPECT_TRUE(has_region_at(living));
	EXPECT_EQ(count_of(log_since_mark(), LEFT_STALE "in memory that is unmapped"), 1);
	unregister_all();
	free_page(living);
}

CASE(an_audit_evicts_a_third_partys_region_over_code_whose_birth_went_unseen)
{
	const struct region *region;
	uint64_t start = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&start };
	int fd;

	open_api();
	swap_number(HARDEN, 0);
	detach_from_sites("perf_event_bpf_event");
	fd = load_long_program(100);
	ASSERT_EQ(bpf_prog_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }), 0);
	ASSERT_EQ(register_range(start, 64), 0);
	log_mark();
	expect_no_feature_lost(_metadata);
	region = region_at(read_regions(), start);
	ASSERT_NE(region, NULL);
	EXPECT_STREQ(region->kind, "bpf-prog");
	EXPECT_TRUE(contains(log_since_mark(),
			     LEFT_STALE "where the kernel has put bpf-prog code"));
}

CASE(a_third_party_may_give_its_region_a_bpf_symbol)
{
	struct jfa_call call;

	open_api();
	call = valid(0);
	call.flags = LISTED;
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	ASSERT_EQ(api(JFA_ADD_KSYM, &call), 0);
	expect_no_feature_lost(_metadata);
	EXPECT_EQ(cfa_at(0), 8);
	EXPECT_EQ(read_stat("refused"), 0);
}

static bool stop_auditing;

static void *audit_continually(void *unused)
{
	while (!__atomic_load_n(&stop_auditing, __ATOMIC_RELAXED))
		free(read_file(FEATURES));
	return NULL;
}

/*
 * On x86-64, jf_api is given the pages that ftrace's trampolines have just been freed from.  An
 * audit that runs meanwhile must not take jf_api's new regions for stale ones.
 */
CASE(audits_evict_no_living_region_while_the_kernel_frees_code)
{
	const struct workload *workload = workload_named(TRACER_WORKLOAD);
	unsigned int round, i;
	uint64_t pages[4];
	pthread_t thread;

	open_api();
	log_mark();
	must(!pthread_create(&thread, NULL, audit_continually, NULL));
	for (round = 0; round < 8; round++) {
		struct running running;
		long audits;

		start_workload(workload, &running);
		stop_workload(workload, &running);
		for (i = 0; i < ARRAY_SIZE(pages); i++)
			pages[i] = register_new_page(JFA_ALLOCATE);
		audits = read_stat("audits");
		EXPECT_TRUE(eventually(PATIENCE, read_stat("audits") > audits));
		for (i = 0; i < ARRAY_SIZE(pages); i++) {
			EXPECT_EQ(api(JFA_UNREGISTER, &(struct jfa_call){ .start = pages[i] }), 0);
			free_page(pages[i]);
		}
	}
	__atomic_store_n(&stop_auditing, true, __ATOMIC_RELAXED);
	must(!pthread_join(thread, NULL));
	EXPECT_FALSE(contains(log_since_mark(), LEFT_STALE));
}

TEST_HARNESS_MAIN
