// SPDX-License-Identifier: GPL-2.0
/*
 * The arm64 part of the load-time self-test, mainly the test for kprobes.
 *
 * The kernel's unwinder needs no help in code that has already pushed its frame record, so a trace
 * from there would not test jitframe.  The traces here therefore start at instructions where there
 * is no frame record yet, as the trace of a perf sample may.
 */
#include "hook/trust.h"
#include "proof/proof.h"
#include "step.h"
#include "unexported.h"

/*
 * "slot" is the code in which the kprobe runs its copy of the probed instruction.  "entry" is not
 * generated code, but the first instruction of the probed function.  It tests that jitframe finds
 * the caller of a function that was interrupted before it had pushed a frame record.
 */
static struct jf_test_code slot, entry;

static bool can_trace(void)
{
	return jf_hook_will_run() && jf_has(JF_TRACES);
}

/*
 * See proof/proof.h.  Build the registers that an exception at the first instruction of @code would
 * have saved, and take a trace from them.  The values that x29 and x30 had then are in the frame
 * record that @code has since pushed, which the record at @frame points to.
 */
void jf_trace_through(struct jf_test_code *code, const void *frame)
{
	const struct jf_record *record = (const void *)((const struct jf_record *)frame)->fp;
	struct pt_regs regs = {};

	if (!can_trace())
		return;
	regs.pc = code->start;
	regs.sp = (unsigned long)(&regs + 1);
	regs.regs[29] = record->fp;
	regs.regs[30] = record->lr;
	code->trace.length = jf_trace_from_regs(&regs, code->trace.frames, JF_MAX_FRAMES);
}

/*
 * The kprobe's handler runs in a real exception at the probed function's entry, so an ordinary
 * stack trace from here tests "entry".  The slot calls no function and can't be interrupted, so no
 * real trace ever starts there.  To test "slot", point regs->pc at the slot for a moment, and take
 * a trace from @regs.
 */
static int pre_handler(struct kprobe *probe, struct pt_regs *regs)
{
	if (!can_trace())
		return 0;
	jf_take_trace(&entry.trace);
	regs->pc = slot.start;
	slot.trace.length = jf_trace_from_regs(regs, slot.trace.frames, JF_MAX_FRAMES);
	regs->pc = entry.start;
	return 0;
}

int jf_prove_kprobe(void)
{
	static struct kprobe probe;
	struct jf_trace direct;
	int err;

	probe = (struct kprobe){ .addr = (void *)jf_traced_at_load, .pre_handler = pre_handler };
	err = register_kprobe(&probe);
	if (err)
		return err;
	slot = (struct jf_test_code){ JF_KPROBE_SLOTS, .traced = probe.addr };
	slot.start = (unsigned long)jf_xol_slot(&probe);
	entry = (struct jf_test_code){ JF_TRACES, .start = (unsigned long)probe.addr, .size = 1 };
	/*
	 * jitframe registers a slot when its kprobe is armed.  While kprobes/enabled is 0 that
	 * doesn't happen, so only the freeing of the slot can be checked.
	 */
	if (jf_kprobes_are_disarmed())
		jf_track_death(slot.watch_index, slot.start);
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
