// SPDX-License-Identifier: GPL-2.0
/*
 * A module can make a classic filter, which dies as a program does.  It can't make a
 * trampoline, but it can free memory in the way that trampolines are freed.
 */
#include <linux/delay.h>

#include "compat/bpf.h"
#include "hook/trust.h"
#include "proof/proof.h"

#define PATIENCE	(10 * HZ)

static struct jf_piece filter;

static u64 under_filter(void)
{
	jf_trace_through(&filter, __builtin_frame_address(0));
	return 0;
}

/* A program that has no type is a classic filter which the kernel has translated. */
static struct bpf_prog *make_filter(void)
{
	const struct bpf_insn insns[] = {
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_CALL_IMM(under_filter)),
		BPF_EXIT_INSN(),
	};
	struct bpf_prog *prog = bpf_prog_alloc(bpf_prog_size(ARRAY_SIZE(insns)), 0);
	int err = 0;

	if (!prog)
		return NULL;
	memcpy(prog->insnsi, insns, sizeof(insns));
	prog->len = ARRAY_SIZE(insns);
	/* net.core.bpf_jit_enable may be set later. */
	prog->jit_requested = true;
	prog = bpf_prog_select_runtime(prog, &err);
	if (!err && prog->jited)
		return prog;
	bpf_prog_free(prog);
	return NULL;
}

/* A worker frees it.  The pack's site is the last to hear, just before the code is wiped. */
static void wait_until_freed(void)
{
	unsigned long limit = jiffies + PATIENCE;

	while (!jf_witness_saw(filter.witness, JF_SITE_PACK_FREE) && !jf_is_freed(filter.start) &&
	       time_before(jiffies, limit))
		usleep_range(200, 1000);
	/* If we saw the wipe, see the report before it too.  Patching has the other barrier. */
	smp_rmb();
}

int jf_prove_filter(void)
{
	struct bpf_prog *prog = make_filter();
	struct jf_trace direct;

	if (!prog)
		return -ENOMEM;
	filter = (struct jf_piece){ .feature = JF_FILTERS, .start = (unsigned long)prog->bpf_func };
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
	jf_check_death(&filter, JF_SITE_PACK_FREE, JF_SCAN_FILTERS);
	return 0;
}

static void watch_memory(unsigned long start)
{
	jf_witness_start(0, start);
}

int jf_prove_trampoline_memory(void)
{
	if (!jf_cycle_trampoline_memory(watch_memory))
		return -ENOMEM;
	jf_check_death(&(struct jf_piece){},
		       jf_bpf_packs_trampolines() ? JF_SITE_PACK_FREE : JF_SITE_BPF_PAGE_FREE,
		       JF_IMAGES);
	return 0;
}
