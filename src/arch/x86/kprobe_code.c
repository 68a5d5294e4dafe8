// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for the two kinds of code that x86-64's kprobes generate.
 *
 * A slot holds a copy of the probed instruction, which the kernel single-steps there.  A buffer
 * belongs to an optimised kprobe.  It starts with the kernel's optprobe template, which saves the
 * registers, calls the handler and restores them.  It then runs a copy of the instructions that the
 * probe's jump displaced.
 *
 * Both are detours: the probed function did not call them, so no return address names it.  Each
 * region therefore records the probed address as its origin.
 */
#include <linux/kprobes.h>
#include <asm/text-patching.h>

#include "abi/names.h"
#include "api/api.h"
#include "base/memory.h"
#include "compat/kprobes.h"
#include "providers/providers.h"
#include "step.h"
#include "unexported.h"
#include "watch/watch.h"

#define MAX_ROWS	64

/* add()'s temporary data, which is too large for the stack. */
struct workspace {
	struct jitframe_row rows[MAX_ROWS];
	char name[JF_PROBE_NAME_SIZE];
};

/*
 * Complete @desc with a name and rows, and add the region.  For a buffer, @template points to the
 * @template_size bytes of code that come before the copied instructions.  At a birth the kernel has
 * not yet written them to desc->start, so @template points to the kernel's temporary copy.  For a
 * slot, @template is NULL and @template_size is 0.
 */
static void add(struct jitframe_desc *desc, const u8 *template, u32 template_size,
		enum jf_context context)
{
	enum jf_feature feature = template ? JF_KPROBE_BUFFERS : JF_KPROBE_SLOTS;
	struct workspace *work;
	int nr = 0;
	gfp_t gfp;

	/* A scan holds kprobe_mutex, so don't analyse and name code that has a region already. */
	if (context != JF_AT_BIRTH && jf_scan_may_skip(desc->start, feature))
		return;
	if (!jf_provider_gfp(context, &gfp)) {
		jf_provider_give_up(desc, context);
		return;
	}
	work = jf_alloc(sizeof(*work), gfp);
	if (work && template_size)
		nr = jitframe_derive(template, template_size, JITFRAME_CODE_PLAIN, work->rows,
				     MAX_ROWS - 1, gfp);
	if (!work || nr < 0) {
		jf_provider_give_up(desc, context);
		jf_rescan_later();
		goto out;
	}

	jf_make_detour(work->rows, nr);
	work->rows[nr++] = (struct jitframe_row){
		.offset = template_size,
		.base = JITFRAME_SP,
		.flags = JITFRAME_ROW_NO_CALL | JITFRAME_ROW_DETOUR | JITFRAME_ROW_COPY,
	};
	jf_name_probe(work->name, desc->origin);

	desc->name = work->name;
	desc->rows = work->rows;
	desc->nr_rows = nr;
	desc->flags = JITFRAME_LISTED;
	jf_provide(desc, feature, context);
out:
	kvfree(work);
}

/*
 * Add a region for the buffer of @size bytes at @start, whose contents can be read at @code.  A
 * buffer ends in a jump back to the instruction after those that it copies, and we work out the
 * probed address from that jump.
 */
static void add_buffer(unsigned long start, const u8 *code, size_t size, enum jf_context context)
{
	u32 template_size = jf_optprobe_template_size();
	struct jitframe_desc desc = { .kind = JF_KIND_KPROBE_BUFFER, .start = start, .size = size };
	s32 jump;

	/* on_text_poke() also passes us slots, which are shorter.  on_arm() adds those. */
	if (size <= template_size + JMP32_INSN_SIZE)
		return;
	if (!jf_has(JF_KPROBE_BUFFERS) || code[size - JMP32_INSN_SIZE] != JMP32_INSN_OPCODE) {
		jf_evict_third_parties(start, size, desc.kind);
		return;
	}
	memcpy(&jump, code + size - sizeof(jump), sizeof(jump));
	desc.origin = start + jump + template_size + JMP32_INSN_SIZE;
	add(&desc, code, template_size, context);
}

static void add_slot(const struct kprobe *probe, enum jf_context context)
{
	struct jitframe_desc desc = {
		.kind = JF_KIND_KPROBE_SLOT,
		.start = (unsigned long)probe->ainsn.insn,
		.size = probe->ainsn.tp_len,
		.origin = (unsigned long)probe->addr,
	};

	/* The kernel emulates some instructions, such as branches, and never runs their slots. */
	if (desc.start && !probe->ainsn.emulate_op)
		add(&desc, NULL, 0, context);
}

/*
 * At the entry of perf_event_text_poke(addr, old_bytes, old_len, new_bytes, new_len).  If both
 * lengths are nonzero, the kernel is patching code that already exists.  kprobes call this with an
 * old_len of 0 just before they write new code, and with a new_len of 0 just before they free code.
 * ftrace reports its new trampolines here too, but after writing them, so that new_bytes == addr;
 * providers/ftrace.c deals with those.
 */
static void on_text_poke(struct ftrace_regs *call)
{
	unsigned long start = jf_arg(call, 0), code = jf_arg(call, 3);
	size_t old_size = jf_arg(call, 2), new_size = jf_arg(call, 4);

	if (old_size && new_size)
		jf_text_is_changing(start);
	else if (!new_size)
		jf_report_death(JF_SITE_TEXT_POKE, start, old_size);
	else if (code != start)
		add_buffer(start, (const u8 *)code, new_size, JF_AT_BIRTH);
}

/* At the entry of arch_arm_kprobe(p). */
static void on_arm(struct ftrace_regs *call)
{
	add_slot((void *)jf_arg(call, 0), JF_AT_BIRTH);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_TEXT_POKE, on_text_poke);
	jf_sites_watch(JF_SITE_KPROBE_ARM, on_arm);
}

/* Add the slot and the buffer of @probe.  Returns false, so that jf_any_kprobe() goes on. */
static bool scan_probe(const struct kprobe *probe)
{
	const struct optimized_kprobe *optimized = jf_optimized_kprobe(probe);

	/*
	 * We hold kprobe_mutex.  The kernel frees a slot without that mutex, but only after the
	 * probe has left kprobe_table, so this slot can't be freed under us.  If the probe isn't
	 * armed, on_arm() adds its slot when it is.
	 */
	if (!kprobe_disabled((struct kprobe *)probe) && !jf_kprobes_are_disarmed())
		add_slot(probe, JF_IN_SCAN);
	if (optimized && optimized->optinsn.insn)
		add_buffer((unsigned long)optimized->optinsn.insn, optimized->optinsn.insn,
			   jf_optprobe_template_size() + optimized->optinsn.size + JMP32_INSN_SIZE,
			   JF_IN_SCAN);
	return false;
}

static void scan(void)
{
	jf_any_kprobe(scan_probe);
}

const struct jf_provider jf_kprobes_provider = { .watch = watch, .scan = scan };
