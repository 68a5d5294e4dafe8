// SPDX-License-Identifier: GPL-2.0
/*
 * Other tracers can share jitframe's sites, which are the kernel functions that it hooks.  Each
 * kind of tracer is attached to every site, once before jitframe is loaded and once after, and both
 * the tracer and jitframe must keep working.
 */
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
	bool redirected;	/* jitframe has set IPMODIFY, which ftrace allows only one user */
	bool attached;		/* the kernel let the other tracer attach */
	struct counter counter;
} sites[MAX_SITES], *sites_end = sites;

/*
 * True if jitframe sets IPMODIFY on no site.  That is so on kernels that can't share an IPMODIFY
 * function with an fexit program.  A live patch then overrides jitframe, and on x86-64 so does an
 * fexit program.
 */
static bool claims_no_site = true;

#define for_each_site(site) for (site = sites; site < sites_end; site++)

/* Fill sites[] from ftrace's enabled_functions, while jitframe is ftrace's only user. */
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

/* Return the targets= parameter that makes jf_wrap patch each site that is marked as attached. */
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

/*
 * Apply the live patch jf_wrap to the sites.  If jitframe is loaded, a patch of a site that it
 * redirects must fail with EBUSY.  One such site makes a whole patch fail, so try those one at a
 * time, and then patch all the others together.
 */
static void attach_patch(int unused)
{
	struct site *site;
	char alone[128];

	need_livepatch();
	for_each_site(site) {
		site->attached = !site->redirected || !is_loaded("jitframe");
		snprintf(alone, sizeof(alone), "targets=%s", site->name);
		must(site->attached || try_load("jf_wrap", alone) == -EBUSY);
	}
	load("jf_wrap", list_targets());
	must(transition_ends("jf_wrap"));
}

static void remove_patch(void)
{
	unload("jf_wrap");
}

static void take_plain_stack(void)
{
	must(contains(read_file("/proc/thread-self/stack"), SYSCALL_ENTRY));
}

/*
 * Store in @calls how often each site's counter fires during one read of /proc/thread-self/stack.
 * KASAN takes a stack at each allocation, so the first lookup of the file, or an interrupt, adds
 * calls.  Taking the minimum of several tries leaves those out.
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

/*
 * Expect jitframe to notice a filter being created and freed, and to give the right stacks: in a
 * filter, in a kprobe's handler, in a function that is one of its sites, and under a trampoline.
 * @named is false if the other tracer keeps jitframe from naming code that has no kernel symbol.
 */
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
	/* With frame pointers, the kernel marks no walk through ftrace_regs_caller reliable. */
	EXPECT_TRUE(contains(trace, "(reliable)") || has_frame_pointers());
	EXPECT_TRUE(unwinds_through_bpf());
	if (named) {
		EXPECT_TRUE(eventually(PATIENCE, !count_differences_from_kallsyms()));
		EXPECT_EQ(jitframe("doctor"), 0);
	}
}

FIXTURE(user) {};
FIXTURE_TEARDOWN_PARENT(user) { end_case(); }

FIXTURE_SETUP(user)
{
	ALLOW_SKIPS();
	find_sites();
	load("jf_target", "");
	send_through_filter();
}

FIXTURE_VARIANT(user) {
	void (*attach)(int how);
	int how;
	void (*detach)(void);
	const char *log;	/* for a tracefs tracer, the file that shows its events */
};

FIXTURE_VARIANT_ADD(user, fentry) { attach_counters, FENTRY, close_all };
FIXTURE_VARIANT_ADD(user, fexit) { attach_counters, FEXIT, close_all };
FIXTURE_VARIANT_ADD(user, fmod_ret) { attach_counters, FMOD_RET, close_all };
FIXTURE_VARIANT_ADD(user, kprobe) { attach_counters, KPROBE, close_all };
FIXTURE_VARIANT_ADD(user, kretprobe) { attach_counters, KRETPROBE, close_all };
FIXTURE_VARIANT_ADD(user, function) { attach_tracer, false, stop_tracers, INSTANCE "trace" };
FIXTURE_VARIANT_ADD(user, graph) { attach_tracer, true, stop_graph_tracer, TRACEFS "trace" };
FIXTURE_VARIANT_ADD(user, live_patch) { attach_patch, 0, remove_patch };

/*
 * Return the number of stack walks on x86-64, which is the number of calls of __unwind_start() that
 * count_calls() has recorded in @calls.
 */
static __u64 walks_in(const __u64 *calls)
{
	const struct site *site = sites;

	while (strcmp(site->name, "__unwind_start"))
		must(++site < sites_end);
	return calls[site - sites];
}

/*
 * Expect the other tracer to see the sites' calls while jitframe is loaded.  A counter must see as
 * many calls as it did on the stock kernel, which are in @stock.
 */
static void expect_calls(struct __test_metadata *_metadata, const FIXTURE_VARIANT(user) * variant,
			 const __u64 *stock)
{
	const char *const wrapped = "/sys/module/jf_wrap/parameters/calls";
	/*
	 * With an fexit program on every site, each walk starts under a trampoline.  x86's
	 * frame-pointer unwinder loses a frame there, so with jitframe each walk takes one more
	 * step.  Reading /proc/thread-self/stack makes one walk, and KASAN adds one for each
	 * allocation and free.
	 */
	const bool gains_steps = JUDGES_RELIABILITY && has_frame_pointers() &&
				 variant->how == FEXIT;
	const __u64 gained = gains_steps ? walks_in(stock) : 0;
	const struct site *site;
	__u64 calls[MAX_SITES];
	long before;

	if (has_counters) {
		count_calls(calls);
		for_each_site(site) {
			/* jitframe's own kprobe causes extra calls of this function. */
			if (!strcmp(site->name, "kprobe_ftrace_handler") &&
			    read_stat("hook_kprobe"))
				continue;
			EXPECT_EQ(calls[site - sites],
				  stock[site - sites] + (strcmp(site->name, STEP) ? 0 : gained))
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
 * Remove __kernel_text_address() from sites[].  On x86-64, a live patch or an fexit program there
 * overrides jitframe, so every walk stops at code that has no symbol.  That would hide what happens
 * at the other sites. events_test.c tests this function separately.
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
	const bool names_overridden = claims_no_site &&
				      (patch || (variant->how == FEXIT && FEXIT_OVERRIDES));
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
	printf("# the stock kernel accepts this tracer on %u of %td sites\n", accepted,
	       sites_end - sites);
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
/*
 * A kprobe with a post-handler sets IPMODIFY, so it can't share a site that jitframe redirects.  If
 * the kprobe is there first, doctor must say so.
 */
CASE(doctor_names_a_kprobe_with_a_post_handler)
{
	const struct site *site;

	find_sites();
	if (claims_no_site)
		SKIP(return, "on this kernel jitframe sets IPMODIFY on no function");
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
