// SPDX-License-Identifier: GPL-2.0
/* Every kind of tracer, on every function that jitframe hooks, before the load and after it. */
#include <sys/param.h>

#include "lib/command.h"
#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

#define MAX_SITES	24
#define STEP		UNWINDER_SITE
#define TEXT_CHECK	"__kernel_text_address"

static struct site {
	const char *name;
	bool redirected;	/* by jitframe, which ftrace allows to one user only */
	bool attached;
	struct counter counter;
} sites[MAX_SITES], *sites_end = sites;

/* Where the kernel can't share a redirected function with an fexit program, jitframe claims_no_site. */
static bool claims_no_site = true;

#define for_each_site(site) for (site = sites; site < sites_end; site++)

static void find_sites(void)
{
	char *text, *line;

	must(!*read_file(TRACEFS "enabled_functions"));
	load("jitframe", "");
	text = read_file(TRACEFS "enabled_functions");
	unload("jitframe");
	while ((line = strsep(&text, "\n")) && *line) {
		if (*line == '\t')
			continue;
		must(sites_end < sites + MAX_SITES);
		line = strsep(&line, "\t");
		sites_end->name = strsep(&line, " ");
		sites_end->redirected = contains(line, " I");
		claims_no_site &= !sites_end++->redirected;
	}
	must(sites_end - sites >= 15);
}

/* jf_wrap's parameter for the sites that are marked as attached. */
static const char *list_targets(void)
{
	static char list[1024];
	const struct site *site;
	char *end = stpcpy(list, "targets=");

	for_each_site(site)
		if (site->attached)
			end += sprintf(end, "%s,", site->name);
	end[-1] = '\0';
	return list;
}

static bool has_counters;

/* Count this process's calls of each site, with a BPF program that changes no result. */
static void attach_counters(int tracer)
{
	struct site *site;

	has_counters = true;
	for_each_site(site) {
		site->counter = (struct counter){ tracer, site->name, .pid = getpid() };
		site->attached = try_start_counter(&site->counter);
	}
}

static void close_all(void)
{
	const struct site *site;

	for_each_site(site)
		if (site->attached)
			stop_counter(&site->counter);
}

static void attach_tracer(int graph)
{
	static char indexes[8 * MAX_SITES];
	const char *filter;
	struct site *site;
	char *end = indexes;

	if (!*indexes)
		for_each_site(site)
			end += sprintf(end, "%u ", ftrace_index(site->name));
	if (graph)
		start_graph_tracer(indexes);
	else
		start_tracer("function", indexes);
	filter = read_file(graph ? TRACEFS "set_ftrace_filter" : INSTANCE "set_ftrace_filter");
	for_each_site(site) {
		must(contains(filter, site->name));
		site->attached = true;
	}
}

/* A patch is refused as a whole, so the sites that jitframe redirects are tried one by one. */
static void attach_patch(int unused)
{
	struct site *site;
	char alone[128];

	for_each_site(site) {
		site->attached = !site->redirected || !is_loaded("jitframe");
		snprintf(alone, sizeof(alone), "targets=%s", site->name);
		must(site->attached || try_load("jf_wrap", alone) == -EBUSY);
	}
	load("jf_wrap", list_targets());
	must(transition_ends("jf_wrap"));
}

static inline void remove_patch(void)
{
	unload("jf_wrap");
}

static void take_plain_stack(void)
{
	must(contains(read_file("/proc/thread-self/stack"), SYSCALL_ENTRY));
}

/*
 * How often each program runs during one ordinary trace.  KASAN takes a stack at each allocation,
 * so a first lookup of the file or an interrupt adds calls.  The least of several tries has none.
 */
static void count_calls(__u64 *calls)
{
	const struct site *site;
	unsigned int try;
	__u64 count;

	memset(calls, 0xff, MAX_SITES * sizeof(*calls));
	for (try = 0; try < 8; try++) {
		for_each_site(site)
			if (site->attached)
				take_count(&site->counter);
		take_plain_stack();
		for_each_site(site) {
			count = site->attached ? take_count(&site->counter) : 0;
			calls[site - sites] = MIN(calls[site - sites], count);
		}
	}
}

static void load_a_program(void)
{
	must(!close(load_long_program(2)));
}

/* Births, deaths, names, and stacks: in a filter, a kprobe, a trampoline and a shared site. */
static void expect_all_works(struct __test_metadata *_metadata, bool named)
{
	double start = now();
	int filtered = open_filtered_socket();
	struct region born;
	char *trace;

	ASSERT_TRUE(eventually(PATIENCE, count_regions("bpf-classic") &&
			       youngest_region("bpf-classic").born >= start));
	born = youngest_region("bpf-classic");
	close(filtered);
	EXPECT_TRUE(eventually(PATIENCE, !region_at(read_regions(), born.start)));

	target("ftrace skb_get_poff");
	EXPECT_TRUE(expect_reliable(catch_trace(send_through_filter), named ? IN_FILTER :
				    "skb_get_poff bpf_skb_get_pay_offset~ 0x* sk_filter_trim_cap"));
	if (named) {
		target("kprobe %lx", symbol_address("skb_get_poff"));
		EXPECT_TRUE(expect_reliable(catch_trace(send_through_filter), IN_FILTERS_KPROBE));
	}
	target("ftrace bpf_ksym_add");
	trace = catch_trace(load_a_program);
	EXPECT_TRUE(expect_frames(trace, "bpf_ksym_add bpf_prog_kallsyms_add~ bpf_prog_load"));
	/* With frame pointers, the kernel trusts no walk through ftrace_regs_caller. */
	EXPECT_TRUE(contains(trace, "(reliable)") || has_frame_pointers());
	EXPECT_TRUE(unwinds_through_bpf());
	if (named) {
		EXPECT_TRUE(eventually(PATIENCE, !count_differences_from_kallsyms()));
		EXPECT_EQ(jitframe("doctor"), 0);
	}
}

FIXTURE(user) {};
FIXTURE_TEARDOWN_PARENT(user) { restore_system(); }

FIXTURE_SETUP(user)
{
	find_sites();
	load("jf_target", "");
	send_through_filter();
}

FIXTURE_VARIANT(user) {
	void (*attach)(int how);
	int how;
	void (*detach)(void);
	const char *log;	/* where a tracer's calls show */
};

FIXTURE_VARIANT_ADD(user, fentry) { attach_counters, FENTRY, close_all };
FIXTURE_VARIANT_ADD(user, fexit) { attach_counters, FEXIT, close_all };
FIXTURE_VARIANT_ADD(user, fmod_ret) { attach_counters, FMOD_RET, close_all };
FIXTURE_VARIANT_ADD(user, kprobe) { attach_counters, KPROBE, close_all };
FIXTURE_VARIANT_ADD(user, kretprobe) { attach_counters, KRETPROBE, close_all };
FIXTURE_VARIANT_ADD(user, function) { attach_tracer, false, stop_tracers, INSTANCE "trace" };
FIXTURE_VARIANT_ADD(user, graph) { attach_tracer, true, stop_graph_tracer, TRACEFS "trace" };
#ifdef __x86_64__
FIXTURE_VARIANT_ADD(user, live_patch) { attach_patch, 0, remove_patch };
#endif

/* The other user must see each call once, as on the stock kernel. */
static void expect_calls(struct __test_metadata *_metadata, const FIXTURE_VARIANT(user) * variant,
			 const __u64 *stock)
{
	const char *const wrapped = "/sys/module/jf_wrap/parameters/calls";
	/* The walk starts under a trampoline, where x86's frame-pointer unwinder loses a step. */
	const bool gains_a_step = JUDGES_RELIABILITY && has_frame_pointers() &&
			   variant->how == FEXIT;
	const struct site *site;
	__u64 calls[MAX_SITES];
	long before;

	if (has_counters) {
		count_calls(calls);
		for_each_site(site) {
			/* Our own kprobe is a caller of that. */
			if (!strcmp(site->name, "kprobe_ftrace_handler") &&
			    read_stat("hook_kprobe"))
				continue;
			EXPECT_EQ(calls[site - sites],
				  stock[site - sites] + (gains_a_step && !strcmp(site->name, STEP)))
				TH_LOG("at %s", site->name);
		}
	} else if (variant->log) {
		write_file(variant->log, " ");
		take_plain_stack();
		EXPECT_TRUE(contains(read_file(variant->log), STEP));
	} else {
		before = read_number(wrapped);
		take_plain_stack();
		EXPECT_GT(read_number(wrapped), before);
	}
}

static void expect_doctor_names_the_patch(struct __test_metadata *_metadata)
{
	const struct site *site;

	EXPECT_EQ(jitframe("doctor"), 1);
	for_each_site(site)
		if (site->redirected)
			EXPECT_TRUE(printed("^problem sharing +%s redirected %s first",
					    "the live patch jf_wrap", site->name));
}

/*
 * On x86-64, a live patch or an fexit program on this one function leaves code with no symbol to
 * the stock kernel, which would hide what they do to the other sites.  events_test covers it.
 */
static void leave_out_the_text_check(void)
{
	struct site *site;

	for_each_site(site)
		if (!strcmp(site->name, TEXT_CHECK))
			*site = *--sites_end;
}

/*
 * The kernel allows fmod_ret only on security hooks and on functions for error injection, so it
 * may refuse all of jitframe's sites.  That variant therefore also attaches to this hook, which
 * take_plain_stack() calls, and its program must count the same calls as without jitframe.
 */
#define SECURITY_HOOK	"security_file_open"

CASE_OF(user, shares_every_site)
{
	const char *const hooks[] = HOOKS;
	const bool patch = variant->attach == attach_patch;
	const bool names_overridden = claims_no_site && (patch || variant->how == FEXIT);
	const bool modifies_return = variant->how == FMOD_RET;
	unsigned int hook, accepted = 0;
	struct site stock[MAX_SITES];
	__u64 calls[MAX_SITES];
	struct site *site;

	if (patch || variant->how == FEXIT)
		leave_out_the_text_check();
	if (modifies_return) {
		must(sites_end < sites + MAX_SITES);
		sites_end++->name = SECURITY_HOOK;
	}
	variant->attach(variant->how);
	memcpy(stock, sites, sizeof(stock));
	if (has_counters)
		count_calls(calls);
	for_each_site(site) {
		accepted += site->attached;
		if (has_counters && site->attached && !strcmp(site->name, STEP))
			EXPECT_GT(calls[site - sites], 0);
	}
	printf("# the stock kernel accepts it on %u of %td sites\n", accepted, sites_end - sites);
	if (modifies_return) {
		ASSERT_TRUE(sites_end[-1].attached);
		ASSERT_GT(calls[sites_end - sites - 1], 0);
	} else {
		ASSERT_GE(accepted, sites_end - sites - 3);
	}

	for (hook = 0; hook < ARRAY_SIZE(hooks); hook++) {
		load("jitframe", hooks[hook]);
		expect_all_works(_metadata, !patch && !names_overridden);
		expect_calls(_metadata, variant, calls);
		if (patch && !claims_no_site)
			expect_doctor_names_the_patch(_metadata);
		unload("jitframe");
	}
	variant->detach();

	for (hook = 0; hook < ARRAY_SIZE(hooks); hook++) {
		load("jitframe", hooks[hook]);
		variant->attach(variant->how);
		for_each_site(site) {
			EXPECT_EQ(site->attached,
				  stock[site - sites].attached && !(patch && site->redirected))
				TH_LOG("at %s", site->name);
		}
		expect_all_works(_metadata, !names_overridden);
		EXPECT_EQ(feature_is("names", "off"), names_overridden);
		expect_calls(_metadata, variant, calls);
		variant->detach();
		EXPECT_TRUE(unwinds_through_bpf());
		unload("jitframe");
	}
}

#ifdef __x86_64__
/* The kernel lets such a kprobe change the instruction pointer, so it can't share with us. */
CASE(doctor_names_a_kprobe_with_a_post_handler)
{
	const struct site *site;

	find_sites();
	if (claims_no_site)
		SKIP(return, "on this kernel jitframe takes no site for itself");
	load("jf_target", "");
	for_each_site(site) {
		if (!site->redirected)
			continue;
		target("kprobe-post %lx", symbol_address(site->name));
		load("jitframe", "");
		EXPECT_EQ(jitframe("doctor"), 1);
		EXPECT_TRUE(printed("^problem sharing +%s redirected %s first",
				    "a kprobe with a post-handler", site->name));
		target("untrace");
		EXPECT_EQ(jitframe("doctor"), 1);
		EXPECT_TRUE(printed("^problem sharing +another tracer redirected .*: %s",
				    "load jitframe"));
		unload("jitframe");
	}
}
#endif

CASE(deaths_are_seen_while_kprobes_are_disarmed)
{
	unsigned int before;
	int filtered;

	load("jitframe", "");
	write_file(KPROBES_ENABLED, "0");
	before = count_regions("bpf-classic");
	filtered = open_filtered_socket();
	EXPECT_EQ(count_regions("bpf-classic"), before + 1);
	close(filtered);
	EXPECT_TRUE(unwinds_through_bpf());
	EXPECT_TRUE(eventually(PATIENCE, count_regions("bpf-classic") == before &&
			       !count_differences_from_kallsyms()));
}

TEST_HARNESS_MAIN
