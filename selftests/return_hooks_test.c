// SPDX-License-Identifier: GPL-2.0
/*
 * A task sleeps in a function whose return address two tracers have replaced, one after the other.
 * Whichever tracer was attached first, the task's stack must be complete and reliable.
 */
#include "lib/counters.h"
#include "lib/harness.h"
#include "lib/patches.h"
#include "lib/programs.h"
#include "lib/tracers.h"

static void add_kretprobe(void)
{
	start_counter(&(struct counter){ KRETPROBE, SLEEPER });
}

static void add_graph_tracer(void)
{
	start_graph_tracer(SLEEPER);
}

/*
 * Attach a kprobe.multi link, which the kernel implements as an fprobe.  An fprobe hooks the return
 * with a rethook, or in newer kernels through the function graph tracer.
 */
static void add_fprobe(void)
{
	LIBBPF_OPTS(bpf_prog_load_opts, load, .expected_attach_type = BPF_TRACE_KPROBE_MULTI);
	LIBBPF_OPTS(bpf_link_create_opts, link);
	const struct bpf_insn insns[] = { { BPF_ALU64 | BPF_MOV | BPF_K }, { BPF_JMP | BPF_EXIT } };
	int program;

	program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "on_exit", "GPL", insns, 2, &load);
	link.kprobe_multi.flags = BPF_F_KPROBE_MULTI_RETURN;
	link.kprobe_multi.syms = (const char *[]){ SLEEPER };
	link.kprobe_multi.cnt = 1;
	must(bpf_link_create(program, 0, BPF_TRACE_KPROBE_MULTI, &link) > 0);
}

FIXTURE(hooks) {};
FIXTURE_SETUP(hooks) {}

FIXTURE_TEARDOWN_PARENT(hooks)
{
	stop_graph_tracer();
	restore_system();
}

FIXTURE_VARIANT(hooks) {
	void (*first)(void);
	void (*second)(void);
};

FIXTURE_VARIANT_ADD(hooks, graph_then_kretprobe) { add_graph_tracer, add_kretprobe };
FIXTURE_VARIANT_ADD(hooks, kretprobe_then_graph) { add_kretprobe, add_graph_tracer };
FIXTURE_VARIANT_ADD(hooks, fprobe_then_kretprobe) { add_fprobe, add_kretprobe };
FIXTURE_VARIANT_ADD(hooks, kretprobe_then_fprobe) { add_kretprobe, add_fprobe };

/*
 * A patch of an unrelated function must complete, and a patch of the sleeper's caller must stall.
 * This does nothing on arm64, whose test kernels have no livepatch.
 */
static void expect_patches_wait_rightly(struct __test_metadata *_metadata)
{
#ifdef __x86_64__
	load("jf_patch_a", "target=jft_unrelated");
	ASSERT_TRUE(transition_ends("jf_patch_a"));
	load("jf_patch_b", "target=jft_outer");
	EXPECT_TRUE(transition_stalls("jf_patch_b"));
#endif
}

CASE_OF(hooks, leave_the_stack_whole_and_reliable)
{
	pid_t pid;

	if ((variant->first == add_fprobe || variant->second == add_fprobe) &&
	    !symbol_address("register_fprobe"))
		SKIP(return, "the kernel has no fprobes");
	load("jitframe", "");
	load("jf_target", "");
	variant->first();
	variant->second();
	pid = start_sleeper(sleep_in_outer, "");
	/*
	 * The sleep that start_sleeper() saw may have been in the file system, before the task
	 * reached jf_target.
	 */
	eventually(10, contains(read_proc(pid, "stack"), "target_write"));
	EXPECT_TRUE(expect_frames(read_proc(pid, "stack"), "jft_outer run*~ target_write"));
	expect_patches_wait_rightly(_metadata);
	target("wake");
	reap(pid);
}

TEST_HARNESS_MAIN
