// SPDX-License-Identifier: GPL-2.0
/*
 * A kprobe that has a post-handler gets both a slot and a buffer, but is never optimised.  So
 * we need not wait for RCU Tasks, at either end of its life.  Its handler sends it into the buffer.
 */
#include <asm/unwind.h>

#include "hook/trust.h"
#include "probed.h"
#include "proof/proof.h"
#include "unexported.h"

static struct jf_piece slot, buffer;
static bool in_buffer;

void jf_trace_through(struct jf_piece *piece, const void *frame)
{
	if (jf_hook_will_run() && jf_has(JF_TEXT))
		jf_take_trace(&piece->through);
}

/* Nothing calls out of a slot, so walk as a sample at its first byte would. */
static void walk_from_slot(const struct pt_regs *probed)
{
	struct jf_trace *trace = &slot.through;
	struct pt_regs regs = *probed;
	struct unwind_state state;

	regs.ip = slot.start;
	trace->frames[trace->length++] = regs.ip;
	for (unwind_start(&state, current, &regs, NULL);
	     !unwind_done(&state) && trace->length < JF_MAX_FRAMES; unwind_next_frame(&state))
		trace->frames[trace->length++] = unwind_get_return_address(&state);
}

static int before(struct kprobe *probe, struct pt_regs *regs)
{
	if (!jf_hook_will_run())
		return 0;
	if (in_buffer) {
		jf_take_trace(&buffer.through);
		return 0;
	}
	if (!IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) || jf_has(JF_START))
		walk_from_slot(regs);
	in_buffer = buffer.size;
	if (in_buffer)
		regs->ip = buffer.start;
	return in_buffer;
}

static void after(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

/* The kernel may have made no buffer.  If it has, the probe is now on an aggregate's list. */
static unsigned long buffer_of(const struct kprobe *probe)
{
	const struct kprobe *aggregate = list_next_entry(probe, list);
	const struct optimized_kprobe *optimized = jf_optimized_kprobe(aggregate);

	return optimized ? (unsigned long)optimized->optinsn.insn : 0;
}

int jf_prove_kprobe(void)
{
	static struct kprobe probe;
	struct jf_trace direct;
	int err;

	probe = (struct kprobe){
		.addr = jf_probed_instruction,
		.pre_handler = before,
		.post_handler = after,
	};
	err = register_kprobe(&probe);
	if (err)
		return err;
	slot = (struct jf_piece){ JF_KPROBE_SLOTS, 0, (unsigned long)probe.ainsn.insn, probe.addr };
	buffer = (struct jf_piece){ JF_KPROBE_BUFFERS, 1, buffer_of(&probe), probe.addr };
	if (jf_kprobes_are_disarmed())
		jf_witness_start(slot.witness, slot.start);
	else
		jf_check_birth(&slot, JF_SITE_KPROBE_ARM);
	if (buffer.start)
		jf_check_birth(&buffer, JF_SITE_TEXT_POKE);

	jf_hook_test(true);
	jf_probed_at_load();
	jf_hook_test(false);
	jf_take_trace(&direct);
	jf_check_walk(&slot, &direct);
	jf_check_walk(&buffer, &direct);

	unregister_kprobe(&probe);
	jf_check_death(&slot, JF_SITE_TEXT_POKE, JF_KPROBES);
	if (buffer.start)
		jf_check_death(&buffer, JF_SITE_TEXT_POKE, JF_KPROBE_BUFFERS);
	return 0;
}
