// SPDX-License-Identifier: GPL-2.0
/*
 * The load-time self-tests for BPF code.
 *
 * The first test creates a classic filter, which a module is able to do.  The kernel frees a filter
 * in the same way as any BPF program, so the test also shows that jitframe notices programs being
 * freed.  A module can't create a BPF trampoline.  So the second test only allocates and frees
 * memory as the kernel does for a trampoline, and checks that jitframe notices the free.
 */
#include <linux/delay.h>

#include "compat/bpf.h"
#include "hook/trust.h"
#include "proof/proof.h"

#define FREE_TIMEOUT	(10 * HZ)

static struct jf_test_code filter;

/* The test filter calls this function as if it were a BPF helper. */
static u64 called_by_filter(void)
{
	jf_trace_through(&filter, __builtin_frame_address(0));
	return 0;
}

/*
 * Create and JIT-compile a BPF program that only calls called_by_filter().  Returns NULL on
 * failure.  The program's type is left as BPF_PROG_TYPE_UNSPEC, which is how the kernel marks a
 * classic filter that it has translated to eBPF.
 */
static struct bpf_prog *make_filter(void)
{
	const struct bpf_insn insns[] = {
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_CALL_IMM(called_by_filter)),
		BPF_EXIT_INSN(),
	};
	struct bpf_prog *prog = bpf_prog_alloc(bpf_prog_size(ARRAY_SIZE(insns)), 0);
	int err = 0;

	if (!prog)
		return NULL;
	memcpy(prog->insnsi, insns, sizeof(insns));
	prog->len = ARRAY_SIZE(insns);
	/*
	 * Compile the program even if net.core.bpf_jit_enable is 0.  The JIT may be enabled after
	 * module init, and jitframe must have been tested for that case.
	 */
	prog->jit_requested = true;
	prog = bpf_prog_select_runtime(prog, &err);
	if (!err && prog->jited)
		return prog;
	bpf_prog_free(prog);
	return NULL;
}

/*
 * bpf_prog_free() leaves the freeing to a workqueue, so wait until the test filter is gone, or for
 * FREE_TIMEOUT.  The last kernel function at which jitframe sees the free is JF_SITE_PACK_FREE,
 * which overwrites the code with trap instructions.  Stop waiting when its handler has run or, in
 * case the handler is never called, when the code has been overwritten or unmapped.
 */
static void wait_until_freed(void)
{
	unsigned long limit = jiffies + FREE_TIMEOUT;

	while (!jf_death_was_reported(filter.watch_index, JF_SITE_PACK_FREE) &&
	       !jf_is_freed(filter.start) && time_before(jiffies, limit))
		usleep_range(200, 1000);
	/*
	 * jf_report_death() sets the site's bit before the kernel overwrites the code.  If
	 * jf_is_freed() has read the overwritten code, jf_check_death() must see that bit too.  The
	 * matching write barrier is in the kernel's text patching.
	 */
	smp_rmb();
}

/* Create, run and free a classic filter.  Returns -ENOMEM if it couldn't be created, else 0. */
int jf_prove_filter(void)
{
	struct bpf_prog *prog = make_filter();
	struct jf_trace direct;

	if (!prog)
		return -ENOMEM;
	filter = (struct jf_test_code){
		.feature = JF_FILTERS,
		.start = (unsigned long)prog->bpf_func,
	};
	jf_check_birth(&filter, JF_SITE_PROG_JITED);

	migrate_disable();
	jf_hook_test(true);
	bpf_prog_run(prog, NULL);
	jf_hook_test(false);
	migrate_enable();
	jf_take_trace(&direct);
	jf_check_walk(&filter, &direct);

	bpf_prog_free(prog);
	wait_until_freed();
	jf_check_death(&filter, JF_SITE_PROG_FREE, JF_PROGRAMS | JF_FILTERS);
	if (jf_bpf_packs_programs())
		jf_check_death(&filter, JF_SITE_PACK_FREE, JF_SCAN_FILTERS);
	return 0;
}

static void watch_memory(unsigned long start)
{
	jf_track_death(0, start);
}

/*
 * Check that jitframe notices when a trampoline's memory is freed.  Returns -ENOMEM if no such
 * memory could be allocated, else 0.
 */
int jf_prove_trampoline_memory(void)
{
	if (!jf_cycle_trampoline_memory(watch_memory))
		return -ENOMEM;
	jf_check_death(&(struct jf_test_code){},
		       jf_bpf_packs_trampolines() ? JF_SITE_PACK_FREE : JF_SITE_BPF_PAGE_FREE,
		       JF_IMAGES);
	return 0;
}
