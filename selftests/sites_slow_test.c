// SPDX-License-Identifier: GPL-2.0
/*
 * Take away, one at a time, each kernel symbol that jitframe needs and each of its sites: the
 * functions that it traces to learn that code has been generated (a birth) or freed (a death).
 * jitframe must refuse to load or report the loss, and no wrong stack may be marked reliable.
 */
#include <sys/ioctl.h>

#include "lib/command.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/stepper.h"
#include "lib/workloads.h"

#include "properties.h"
#include "abi/sites.h"

#define ROUNDS		3	/* several, so that new code reuses the addresses of freed code */
static const char *const one_of_each[] = {
	"subprograms", "socket_filter", "fexit", "struct_ops", PROBE_WORKLOAD,
#ifdef __x86_64__
	"function_tracer",
#endif
};

/*
 * Load a copy of jitframe that can't find any of the symbols in @names, a list that ends with NULL:
 * in the copy, the last letter of each name is X.  Expect exactly @features to be turned off, or
 * module init to fail if @features is empty.
 */
static void check_missing(struct __test_metadata *_metadata, const char *const *names,
			  enum jf_feature features)
{
	const char *changes[2 * ARRAY_SIZE(jf_sites->names)] = {}, **change = changes;
	unsigned int index;
	struct running r;
	char *log;
	int err;

	if (!jf_cpu_needs(features))
		return;
	features &= ~JF_CPU_LACKS;
	for (; *names; names++) {
		char *other = strdup(*names);

		other[strlen(other) - 1] = 'X';
		*change++ = *names;
		*change++ = other;
	}
	printf("# without %s\n", changes[0]);
	log_mark();
	err = load_altered(changes);
	log = log_since_mark();
	EXPECT_TRUE(contains(log, changes[1]));
	ASSERT_EQ(err, features ? 0 : -ENOENT);
	if (err) {
		EXPECT_TRUE(nothing_is_left());
		return;
	}

	EXPECT_EQ(count_of(read_file(FEATURES), " off "), __builtin_popcount(features));
	jitframe("doctor");
	for (index = 0; index < JF_NR_FEATURES; index++)
		if (features & 1 << index)
			EXPECT_TRUE(printed("features +%s is off, .* %s,", jf_features[index].name,
					    changes[1]));
	/* The remaining features must work, and must not use the missing symbol. */
	start_workload(workload_named("fexit"), &r);
	shell("cat /proc/kallsyms /proc/self/stack " DEBUGFS "jitframe/* | wc");
	EXPECT_EQ(contains(read_file(REGIONS), " bpf-trampoline "), !(features & JF_TRAMPOLINES));
	stop_workload(workload_named("fexit"), &r);
	unload("jitframe");
}

#define CHECK_MISSING(name, features) \
	check_missing(_metadata, (const char *[]){ name, NULL }, features)

TEST_F_TIMEOUT(clean, each_missing_symbol_costs_its_features_or_the_load, 1800)
{
	const struct jf_site_name *site;

#ifdef __x86_64__
#define CONFIG_LIVEPATCH
#endif
#define CONFIG_FUNCTION_GRAPH_TRACER
#define JF_FUNCTION(name, features)		CHECK_MISSING(#name, features)
#define JF_VARIABLE(name, type, features)	CHECK_MISSING(#name, features)
#include "abi/needs.h"
	for (site = jf_sites; site < jf_sites + JF_NR_SITES; site++)
		if (!site->optional)
			check_missing(_metadata, site->names, site->features);
}

/* In each variant of this fixture, jitframe loads but misses every call of one site. */
FIXTURE(hidden_site) {};
FIXTURE_SETUP(hidden_site) { swap_number(HARDEN, 0); }
FIXTURE_TEARDOWN_PARENT(hidden_site) { end_case(); }

FIXTURE_VARIANT(hidden_site) {
	const char *site;	/* NULL means the function that finalizing_site() returns */
};

FIXTURE_VARIANT_ADD(hidden_site, program_birth) { "perf_event_bpf_event" };
FIXTURE_VARIANT_ADD(hidden_site, filter_birth) { "bpf_prog_fill_jited_linfo" };
FIXTURE_VARIANT_ADD(hidden_site, program_death) { "bpf_jit_free" };
FIXTURE_VARIANT_ADD(hidden_site, pack_death) { PACK_SITE };
FIXTURE_VARIANT_ADD(hidden_site, trampoline_birth) { "bpf_ksym_add" };
FIXTURE_VARIANT_ADD(hidden_site, struct_ops_birth) { "arch_prepare_bpf_trampoline" };
FIXTURE_VARIANT_ADD(hidden_site, finalizing) { NULL };
FIXTURE_VARIANT_ADD(hidden_site, page_death) { PAGE_SITE };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(hidden_site, ftrace_birth_and_death) { "perf_event_ksymbol" };
FIXTURE_VARIANT_ADD(hidden_site, kprobe_birth_and_death) { "perf_event_text_poke" };
FIXTURE_VARIANT_ADD(hidden_site, slot_birth) { "arch_arm_kprobe" };
#else
FIXTURE_VARIANT_ADD(hidden_site, slot_birth) { "stop_machine_cpuslocked" };
FIXTURE_VARIANT_ADD(hidden_site, slot_death) { "__free_insn_slot" };
#endif

/*
 * Single-step the workloads in one_of_each[], ROUNDS times.  Returns the number of generated
 * instructions at which a walk was wrong, but was marked reliable.
 */
static unsigned int count_trusted_wrong(void)
{
	const struct jfo_record *records;
	unsigned int count = 0, i, j;
	struct running r;

	for (i = 0; i < ROUNDS * ARRAY_SIZE(one_of_each); i++) {
		const struct workload *workload =
			workload_named(one_of_each[i % ARRAY_SIZE(one_of_each)]);

		start_workload(workload, &r);
		must(!ioctl(oracle, JFO_RESET));
		workload->run(&r);
		records = read_records();
		for (j = 0; j < JFO_MAX_RECORDS; j++)
			count += records[j].place < JFO_THUNK && records[j].trusted_wrong;
		stop_workload(workload, &r);
	}
	return count;
}

CASE_OF(hidden_site, site_is_noticed_and_no_wrong_stack_is_trusted)
{
	const char *site = variant->site ?: finalizing_site();
	bool module_says, verify_says;

	if (!strcmp(site, PAGE_SITE) && packs_trampolines())
		SKIP(return, "the kernel keeps trampolines in packs, so this site is unused");
	open_oracle();
	ASSERT_EQ(load_without_site(site), 0);
	verify_says = jitframe("verify") == 1;
	EXPECT_EQ(count_trusted_wrong(), 0);
	module_says = contains(read_file(FEATURES), " off ") || count_faults_noticed();
	printf("# without %s: the module %s, and verify %s\n", site,
	       module_says ? "notices" : "doesn't notice", verify_says ? "does" : "doesn't");
	EXPECT_TRUE(module_says || verify_says);
}

/*
 * Here jitframe starts to miss deaths only after its load-time self-test has passed.  It must then
 * remove each stale region when new code is born at the same address.
 */
CASE(no_wrong_stack_is_trusted_if_deaths_stop_after_the_load)
{
	open_oracle();
	load("jitframe", "");
	detach_from_sites("%s", bpf_death_sites());
	EXPECT_EQ(count_trusted_wrong(), 0);
	EXPECT_GT(read_stat("missed_deaths"), 0);
}

TEST_HARNESS_MAIN
