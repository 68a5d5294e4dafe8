// SPDX-License-Identifier: GPL-2.0
/*
 * The buffers of optimised kprobes, and the slots where probed instructions are
 * single-stepped.  Both are detours from the probed function.  A buffer saves
 * the registers, calls the handler and restores them; then, like a slot, it
 * runs a copy of the instructions that the probe displaced.
 */
#include <linux/kallsyms.h>
#include <asm/text-patching.h>

#include "compat/kernel.h"
#include "watch/sites.h"
#include "base/memory.h"
#include "providers/provider.h"

#define MAX_ROWS	64
#define PREFIX		"kprobe_at_"

struct workspace {
	struct jitframe_row rows[MAX_ROWS];
	char name[sizeof(PREFIX) + KSYM_SYMBOL_LEN];
};

/* Analyse @size bytes of @code as a function, then take the return address away. */
static int derive_detour(struct jitframe_row *rows, const u8 *code, u32 size, gfp_t gfp)
{
	int i, nr = jitframe_derive(code, size, JITFRAME_CODE_PLAIN, rows, MAX_ROWS - 1, gfp);

	for (i = 0; i < nr; i++) {
		if (!rows[i].base)
			continue;
		rows[i].cfa -= sizeof(long);
		if (rows[i].bp)
			rows[i].bp += sizeof(long);
		rows[i].flags |= JITFRAME_ROW_DETOUR;
	}
	return nr;
}

/* @saver is the code before the copy, which may not have reached @desc's start yet. */
static void add(struct jitframe_desc *desc, const u8 *saver, u32 saver_size,
		enum jf_occasion occasion)
{
	struct workspace *work;
	int nr = 0;
	gfp_t gfp;

	if (!jf_provider_gfp(occasion, &gfp))
		return;
	work = jf_alloc(sizeof(*work), gfp);
	if (work && saver_size)
		nr = derive_detour(work->rows, saver, saver_size, gfp);
	if (!work || nr < 0) {
		jf_providers_missed();
		goto out;
	}

	work->rows[nr++] = (struct jitframe_row){
		.offset = saver_size,
		.base = JITFRAME_SP,
		.flags = JITFRAME_ROW_NO_CALL | JITFRAME_ROW_DETOUR | JITFRAME_ROW_COPY,
	};
	strscpy(work->name, PREFIX, sizeof(work->name));
	sprint_symbol_no_offset(work->name + strlen(PREFIX), desc->origin);
	*strchrnul(work->name, ' ') = '\0';
	work->name[JITFRAME_MAX_NAME] = '\0';

	desc->name = work->name;
	desc->rows = work->rows;
	desc->nr_rows = nr;
	desc->flags = JITFRAME_LISTED;
	jf_provide(desc, occasion);
out:
	kvfree(work);
}

/* A buffer ends in a jump to the instruction after those that it copies. */
static void add_buffer(unsigned long start, const u8 *code, size_t size, enum jf_occasion occasion)
{
	u32 saver_size = jf_optprobe_template_size();
	struct jitframe_desc desc = { .kind = "kprobe-buffer", .start = start, .size = size };
	s32 jump;

	if (size <= saver_size + JMP32_INSN_SIZE ||
	    code[size - JMP32_INSN_SIZE] != JMP32_INSN_OPCODE)
		return;
	memcpy(&jump, code + size - sizeof(jump), sizeof(jump));
	desc.origin = start + jump + saver_size + JMP32_INSN_SIZE;
	add(&desc, code, saver_size, occasion);
}

static void add_slot(const struct kprobe *probe, enum jf_occasion occasion)
{
	struct jitframe_desc desc = {
		.kind = "kprobe-slot",
		.start = (unsigned long)probe->ainsn.insn,
		.size = probe->ainsn.tp_len,
		.origin = (unsigned long)probe->addr,
	};

	/* The kernel emulates branches, and never runs their slots. */
	if (desc.start && !probe->ainsn.emulate_op)
		add(&desc, NULL, 0, occasion);
}

/*
 * perf hears of new code just before it is written, and of old code just before
 * it is freed.  ftrace announces its trampolines here too, but in place.
 */
static void on_text_poke(struct pt_regs *regs)
{
	unsigned long start = jf_arg(regs, 0), code = jf_arg(regs, 3);
	size_t old_size = jf_arg(regs, 2), new_size = jf_arg(regs, 4);

	if (!new_size)
		jitframe_unregister_range(THIS_MODULE, start, old_size);
	else if (!old_size && code != start)
		add_buffer(start, (const u8 *)code, new_size, JF_AT_BIRTH);
}

static void on_arm(struct pt_regs *regs)
{
	add_slot((void *)jf_arg(regs, 0), JF_AT_BIRTH);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_TEXT_POKE, on_text_poke);
	jf_sites_watch(JF_SITE_KPROBE_ARM, on_arm);
}

static bool scan_probe(const struct kprobe *probe)
{
	const struct optimized_kprobe *optimized = jf_optimized_kprobe(probe);

	/* An unregistered probe's slot is freed without the lock, but it has left the table. */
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
