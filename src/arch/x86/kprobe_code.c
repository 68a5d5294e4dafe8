// SPDX-License-Identifier: GPL-2.0
/*
 * The buffers of optimised kprobes, and the slots where probed instructions are
 * single-stepped.  Both are detours from the probed function.  A buffer saves
 * the registers, calls the handler and restores them; then, like a slot, it
 * runs a copy of the instructions that the probe displaced.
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

struct workspace {
	struct jitframe_row rows[MAX_ROWS];
	char name[JF_PROBE_NAME_SIZE];
};

/* @template is a buffer's code before the copy.  At a birth it isn't yet at @desc's start. */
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

/* A buffer ends in a jump to the instruction after those that it copies. */
static void add_buffer(unsigned long start, const u8 *code, size_t size, enum jf_context context)
{
	u32 template_size = jf_optprobe_template_size();
	struct jitframe_desc desc = { .kind = JF_KIND_KPROBE_BUFFER, .start = start, .size = size };
	s32 jump;

	/* Anything shorter is a slot, whose birth on_arm() reports. */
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

	/* The kernel emulates branches, and never runs their slots. */
	if (desc.start && !probe->ainsn.emulate_op)
		add(&desc, NULL, 0, context);
}

/*
 * kprobes tell perf of new code just before they write it, and of old code just before they
 * free it.  ftrace tells of its trampolines here too, but after writing them: code == start.
 * When both sizes are given, the kernel is patching code that already exists.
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

static void on_arm(struct ftrace_regs *call)
{
	add_slot((void *)jf_arg(call, 0), JF_AT_BIRTH);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_TEXT_POKE, on_text_poke);
	jf_sites_watch(JF_SITE_KPROBE_ARM, on_arm);
}

static bool scan_probe(const struct kprobe *probe)
{
	const struct optimized_kprobe *optimized = jf_optimized_kprobe(probe);

	/*
	 * An unregistered probe's slot is freed without the lock, but it has left the table.
	 * One that isn't armed has its birth yet to come.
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
