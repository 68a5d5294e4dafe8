// SPDX-License-Identifier: GPL-2.0
/* Every kind of tracer, on every function that jitframe hooks, before the load and after it. */
#include <bpf/btf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/regions.h"
#include "lib/tracers.h"

#define MAX_SITES	24
#define STEP		UNWINDER_SITE
#define KPROBE_PMU	"/sys/bus/event_source/devices/kprobe/type"

static struct site {
	const char *name;
	bool redirected;	/* by jitframe, which ftrace allows to one user only */
	bool attached;
	int fd;
} sites[MAX_SITES], *sites_end = sites;

/* Where the kernel can't share a redirected function with an fexit program, jitframe yields. */
static bool yields = true;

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
		yields &= !sites_end++->redirected;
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

static int counters;

static int counters_map(void)
{
	if (!counters)
		counters = bpf_map_create(BPF_MAP_TYPE_ARRAY, "calls", sizeof(int),
					  MAX_SITES * sizeof(__u64), 1, NULL);
	must(counters > 0);
	return counters;
}

/* A program that counts this process's calls of @site, and changes no result. */
static int load_counter(const struct site *site, enum bpf_prog_type type,
			const struct bpf_prog_load_opts *options)
{
	const struct bpf_insn insns[] = {
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_current_pid_tgid),
		INSN(BPF_JMP32 | BPF_JNE | BPF_K, 0, 0, 5, getpid()),
		INSN(BPF_LD | BPF_DW | BPF_IMM, 1, BPF_PSEUDO_MAP_VALUE, 0, counters_map()),
		INSN(0, 0, 0, 0, (site - sites) * sizeof(__u64)),
		INSN(BPF_LDX | BPF_MEM | BPF_DW, 2, 1, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD | BPF_K, 2, 0, 0, 1),
		INSN(BPF_STX | BPF_MEM | BPF_DW, 1, 2, 0, 0),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};

	return bpf_prog_load(type, "counter", "GPL", insns, ARRAY_SIZE(insns), (void *)options);
}

static void attach_trampolines(int type)
{
	static struct btf *btf;
	struct site *site;

	btf = btf ?: btf__load_vmlinux_btf();
	for_each_site(site) {
		const struct bpf_prog_load_opts options = {
			.sz = sizeof(options),
			.expected_attach_type = type,
			.attach_btf_id = btf__find_by_name_kind(btf, site->name, BTF_KIND_FUNC),
		};
		int program = load_counter(site, BPF_PROG_TYPE_TRACING, &options);

		site->fd = program < 0 ? program : bpf_raw_tracepoint_open(NULL, program);
		site->attached = site->fd >= 0;
		close(program);
	}
}

static void attach_kprobes(int on_return)
{
	struct site *site;

	for_each_site(site) {
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = read_number(KPROBE_PMU),
			.config = on_return,
			.kprobe_func = (uintptr_t)site->name,
		};
		int program = load_counter(site, BPF_PROG_TYPE_KPROBE, NULL);

		site->fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
		site->attached = site->fd >= 0;
		must(!site->attached || !ioctl(site->fd, PERF_EVENT_IOC_SET_BPF, program));
		close(program);
	}
}

static void close_all(void)
{
	const struct site *site;

	for_each_site(site)
		if (site->attached)
			close(site->fd);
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
	must(ends("jf_wrap"));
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
	unsigned int try, i;

	memset(calls, 0xff, MAX_SITES * sizeof(*calls));
	for (try = 0; try < 8; try++) {
		__u64 counted[MAX_SITES] = {};

		must(!bpf_map_update_elem(counters, &(int){ 0 }, counted, 0));
		take_plain_stack();
		must(!bpf_map_lookup_elem(counters, &(int){ 0 }, counted));
		for (i = 0; i < MAX_SITES; i++)
			calls[i] = MIN(calls[i], counted[i]);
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

FIXTURE_VARIANT_ADD(user, fentry) { attach_trampolines, BPF_TRACE_FENTRY, close_all };
FIXTURE_VARIANT_ADD(user, fexit) { attach_trampolines, BPF_TRACE_FEXIT, close_all };
FIXTURE_VARIANT_ADD(user, fmod_ret) { attach_trampolines, BPF_MODIFY_RETURN, close_all };
FIXTURE_VARIANT_ADD(user, kprobe) { attach_kprobes, false, close_all };
FIXTURE_VARIANT_ADD(user, kretprobe) { attach_kprobes, true, close_all };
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
	const bool mends = JUDGES_RELIABILITY && has_frame_pointers() &&
			   variant->how == BPF_TRACE_FEXIT;
	const struct site *site;
	__u64 calls[MAX_SITES];
	long before;

	if (counters) {
		count_calls(calls);
		for_each_site(site) {
			/* Our own kprobe is a caller of that. */
			if (!strcmp(site->name, "kprobe_ftrace_handler") &&
			    read_stat("hook_kprobe"))
				continue;
			EXPECT_EQ(calls[site - sites],
				  stock[site - sites] + (mends && !strcmp(site->name, STEP)))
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

static void expect_blame(struct __test_metadata *_metadata)
{
	const struct site *site;

	EXPECT_EQ(jitframe("doctor"), 1);
	for_each_site(site)
		if (site->redirected)
			EXPECT_TRUE(printed("^problem sharing +the live patch jf_wrap had %s first",
					    site->name));
}

/*
 * The kernel allows fmod_ret only on security hooks and on functions for error injection, and no
 * site of jitframe's is either.  So that variant also attaches to this hook, which
 * take_plain_stack() calls, and its program must count the same calls as without jitframe.
 */
#define SECURITY_HOOK	"security_file_open"

CASE_OF(user, shares_every_site)
{
	const char *const hooks[] = HOOKS;
	const bool patch = variant->attach == attach_patch;
	const bool names_yield = yields && (patch || variant->how == BPF_TRACE_FEXIT);
	const bool modifies_return = variant->attach == attach_trampolines &&
				     variant->how == BPF_MODIFY_RETURN;
	unsigned int hook, accepted = 0;
	struct site stock[MAX_SITES];
	__u64 calls[MAX_SITES];
	struct site *site;

	if (modifies_return) {
		must(sites_end < sites + MAX_SITES);
		sites_end++->name = SECURITY_HOOK;
	}
	variant->attach(variant->how);
	memcpy(stock, sites, sizeof(stock));
	if (counters)
		count_calls(calls);
	for_each_site(site) {
		accepted += site->attached;
		if (counters && site->attached && !strcmp(site->name, STEP))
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
		expect_all_works(_metadata, !patch && !names_yield);
		expect_calls(_metadata, variant, calls);
		if (patch && !yields)
			expect_blame(_metadata);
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
		expect_all_works(_metadata, !names_yield);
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
	if (yields)
		SKIP(return, "on this kernel jitframe takes no site for itself");
	load("jf_target", "");
	for_each_site(site) {
		if (!site->redirected)
			continue;
		target("kprobe-post %lx", symbol_address(site->name));
		load("jitframe", "");
		EXPECT_EQ(jitframe("doctor"), 1);
		EXPECT_TRUE(printed("^problem sharing +a kprobe with a post-handler had %s first",
				    site->name));
		target("untrace");
		EXPECT_EQ(jitframe("doctor"), 1);
		EXPECT_TRUE(printed("^problem sharing +another tracer had .*: load jitframe"));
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
