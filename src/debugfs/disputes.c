// SPDX-License-Identifier: GPL-2.0
/* The disputes file: third parties' rows that their code contradicts. */
#include <linux/module.h>
#include <arch/abi.h>

#include "api/derive.h"
#include "debugfs/lists.h"
#include "registry/registry.h"

enum aspect { AGREED, CFA, SAVED_BP, RETURN_REGISTER };

/* Two rows can differ and both be true: by their bases, or while a value is in two places. */
static enum aspect compare(const struct jitframe_row *given, const struct jitframe_row *derived,
			   u32 offset)
{
	if (!given->base || given->base != derived->base)
		return AGREED;
	if (given->cfa != derived->cfa)
		return CFA;
	if (given->bp && derived->bp && given->bp != derived->bp)
		return SAVED_BP;
	if (!offset && ((given->flags ^ derived->flags) & JITFRAME_ROW_RA_REGISTERS))
		return RETURN_REGISTER;
	return AGREED;
}

static void show_aspect(struct seq_file *m, const struct jitframe_row *row, enum aspect aspect)
{
	const struct jf_cpu_reg *reg;
	const char *before = "ra=";

	if (aspect == CFA)
		seq_printf(m, "cfa=%s+%d", JF_CPU.bases[row->base].word, row->cfa);
	else if (aspect == SAVED_BP)
		seq_printf(m, "bp=cfa%d", row->bp);
	for (reg = JF_CPU.returns; reg < JF_CPU.returns + ARRAY_SIZE(JF_CPU.returns); reg++) {
		if (aspect == RETURN_REGISTER && (row->flags & reg->flag)) {
			seq_printf(m, "%s%s", before, reg->word);
			before = ",";
		}
	}
	seq_putc(m, ' ');
}

static void show_first_dispute(struct seq_file *m, const struct jf_region *region,
			       const struct jf_derived *proof)
{
	const struct jitframe_row *given = region->rows, *derived = proof->rows;
	const struct jitframe_row *last_given = given + region->nr_rows - 1;
	const struct jitframe_row *last_derived = derived + proof->nr_rows - 1;
	enum aspect aspect;
	u32 offset = 0;

	/* The analyser assumes a call.  This code may be entered some other way. */
	if (given->base != derived->base || given->cfa != derived->cfa)
		return;
	while (!(aspect = compare(given, derived, offset))) {
		offset = min(given < last_given ? given[1].offset : U32_MAX,
			     derived < last_derived ? derived[1].offset : U32_MAX);
		if (offset == U32_MAX)
			return;
		given += given < last_given && given[1].offset == offset;
		derived += derived < last_derived && derived[1].offset == offset;
	}

	/* While the region is registered, its code and its owner are still there. */
	rcu_read_lock();
	if (jf_registry_holds(region)) {
		seq_printf(m, "%016lx +0x%04x ",
			   region->start & jf_address_mask(m, jf_region_is_hardened(region)),
			   offset);
		show_aspect(m, given, aspect);
		show_aspect(m, derived, aspect);
		jf_show_name(m, module_name(region->owner), ' ');
		jf_show_name(m, jf_region_name(region), '\n');
	}
	rcu_read_unlock();
}

static int show(struct seq_file *m, void *item)
{
	const struct jf_region *region = item;
	struct jitframe_desc desc;
	struct jf_derived proof;

	if (item == SEQ_START_TOKEN) {
		seq_puts(m, "# start offset given derived owner name\n");
		return 0;
	}
	jf_region_describe(region, &desc);
	if (desc.owner == THIS_MODULE || desc.origin || (desc.flags & JITFRAME_AT_ENTRY) ||
	    jf_derive(&proof, &desc, GFP_KERNEL))
		return SEQ_SKIP;
	show_first_dispute(m, region, &proof);
	kvfree(proof.memory);
	return 0;
}

/* The analysis sleeps, so hold a reference instead of RCU. */
static void *get_at_cursor(const struct jf_reader *reader)
{
	struct jf_region *region;

	rcu_read_lock();
	do
		region = (void *)jf_registry_next(reader->cursor);
	while (region && !refcount_inc_not_zero(&region->refs));
	rcu_read_unlock();
	return region;
}

static void *start(struct seq_file *m, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	if (*pos)
		return get_at_cursor(reader);
	reader->cursor = 0;
	return SEQ_START_TOKEN;
}

static void stop(struct seq_file *m, void *item)
{
	if (item && item != SEQ_START_TOKEN)
		jf_region_put(item);
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	++*pos;
	if (item != SEQ_START_TOKEN)
		reader->cursor = jf_region_end(item);
	stop(m, item);
	cond_resched();
	return get_at_cursor(reader);
}

const struct seq_operations jf_disputes_ops = {
	.start = start,
	.next = next,
	.stop = stop,
	.show = show,
};
