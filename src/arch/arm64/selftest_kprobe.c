// SPDX-License-Identifier: GPL-2.0
/*
 * The stock unwinder is right wherever code has made its frame record.  So the proof's walks start
 * where it has not, as a sample's may.
 */
#include "hook/trust.h"
#include "proof/proof.h"
#include "step.h"
#include "unexported.h"

static struct jf_piece slot, entry;

static bool can_trace(void)
{
	return jf_hook_will_run() && jf_has(JF_TRACES);
}

/* Make the registers that an exception would have saved at the piece's first instruction. */
void jf_trace_through(struct jf_piece *piece, const void *frame)
{
	const struct jf_record *its = (const void *)((const struct jf_record *)frame)->fp;
	struct pt_regs regs = {};

	if (!can_trace())
		return;
	regs.pc = piece->start;
	regs.sp = (unsigned long)(&regs + 1);
	regs.regs[29] = its->fp;
	regs.regs[30] = its->lr;
	piece->through.length = jf_trace_from_regs(&regs, piece->through.frames, JF_MAX_FRAMES);
}

/* A kprobe is a real exception.  Nothing calls out of its slot, or can interrupt that. */
static int before(struct kprobe *probe, struct pt_regs *regs)
{
	if (!can_trace())
		return 0;
	jf_take_trace(&entry.through);
	regs->pc = slot.start;
	slot.through.length = jf_trace_from_regs(regs, slot.through.frames, JF_MAX_FRAMES);
	regs->pc = entry.start;
	return 0;
}

int jf_prove_kprobe(void)
{
	static struct kprobe probe;
	struct jf_trace direct;
	int err;

	probe = (struct kprobe){ .addr = (void *)jf_traced_at_load, .pre_handler = before };
	err = register_kprobe(&probe);
	if (err)
		return err;
	slot = (struct jf_piece){ JF_KPROBE_SLOTS, .traced = probe.addr };
	slot.start = (unsigned long)jf_xol_slot(&probe);
	entry = (struct jf_piece){ JF_TRACES, .start = (unsigned long)probe.addr, .size = 1 };
	if (jf_kprobes_are_disarmed())
		jf_witness_start(slot.witness, slot.start);
	else
		jf_check_birth(&slot, JF_SITE_KPROBE_ARM);

	jf_hook_test(true);
	jf_traced_at_load();
	jf_hook_test(false);
	jf_take_trace(&direct);
	jf_check_walk(&slot, &direct);
	jf_check_walk(&entry, &direct);
	if (entry.exact)
		jf_feature_set_proven(JF_TRACES);

	unregister_kprobe(&probe);
	jf_check_death(&slot, JF_SITE_SLOT_FREE, JF_KPROBE_SLOTS);
	return 0;
}
