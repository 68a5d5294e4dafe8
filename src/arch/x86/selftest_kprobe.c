// SPDX-License-Identifier: GPL-2.0
/*
 * The x86-64 part of the load-time self-test, mainly the test for kprobes.
 *
 * The kernel generates two kinds of code for a kprobe: a slot, in which it runs a copy of the
 * probed instruction, and a buffer, to which an optimised kprobe jumps.  Optimising a kprobe and
 * undoing that would each make module init wait for a Tasks RCU grace period.  So the test's kprobe
 * has a post-handler: the kernel then still generates both the slot and the buffer, but never
 * optimises the kprobe.  To run the buffer anyway, the pre-handler points regs->ip at it.
 */
#include <asm/unwind.h>

#include "hook/trust.h"
#include "probed.h"
#include "proof/proof.h"
#include "unexported.h"

static struct jf_test_code slot, buffer;
static bool in_buffer;

/*
 * See proof/proof.h.  The test filter has no kernel symbol, so a trace gets past it only while the
 * feature JF_TEXT makes __kernel_text_address() accept its address.
 */
void jf_trace_through(struct jf_test_code *code, const void *frame)
{
	if (jf_hook_will_run() && jf_has(JF_TEXT))
		jf_take_trace(&code->trace);
}

/*
 * Store in slot.trace a stack trace that starts in the kprobe's slot.  A slot calls no function
 * that could take such a trace.  So copy @probed, the registers at the probed instruction, point ip
 * at the slot's first byte, and unwind as if a perf sample had been taken there.
 */
static void walk_from_slot(const struct pt_regs *probed)
{
	struct jf_trace *trace = &slot.trace;
	struct pt_regs regs = *probed;
	struct unwind_state state;

	regs.ip = slot.start;
	trace->frames[trace->length++] = regs.ip;
	for (unwind_start(&state, current, &regs, NULL);
	     !unwind_done(&state) && trace->length < JF_MAX_FRAMES; unwind_next_frame(&state))
		trace->frames[trace->length++] = unwind_get_return_address(&state);
}

/*
 * This handler normally runs twice.  The first call comes from the kprobe's int3: it takes the
 * trace for the slot, and then resumes execution in the buffer, if the buffer has a region.  The
 * buffer calls the handler again, and that call takes the trace through the buffer.
 */
static int pre_handler(struct kprobe *probe, struct pt_regs *regs)
{
	if (!jf_hook_will_run())
		return 0;
	if (in_buffer) {
		jf_take_trace(&buffer.trace);
		return 0;
	}
	if (!IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) || jf_has(JF_START))
		walk_from_slot(regs);
	in_buffer = buffer.size;
	if (in_buffer)
		regs->ip = buffer.start;
	return in_buffer;
}

/* This handler exists only to keep the kernel from optimising the kprobe. */
static void post_handler(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

/*
 * Return the address of the buffer that the kernel has generated for @probe, or 0 if there is none.
 * When the kernel makes a buffer, it also creates an aggregate kprobe that owns the buffer, and
 * puts @probe on the aggregate's list.
 */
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
		.pre_handler = pre_handler,
		.post_handler = post_handler,
	};
	err = register_kprobe(&probe);
	if (err)
		return err;
	slot = (struct jf_test_code){
		.feature = JF_KPROBE_SLOTS,
		.watch_index = 0,
		.start = (unsigned long)probe.ainsn.insn,
		.traced = probe.addr,
	};
	buffer = (struct jf_test_code){
		.feature = JF_KPROBE_BUFFERS,
		.watch_index = 1,
		.start = buffer_of(&probe),
		.traced = probe.addr,
	};
	/*
	 * jitframe registers a slot when its kprobe is armed.  While kprobes/enabled is 0 that
	 * doesn't happen, so only the freeing of the slot can be checked.
	 */
	if (jf_kprobes_are_disarmed())
		jf_track_death(slot.watch_index, slot.start);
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
