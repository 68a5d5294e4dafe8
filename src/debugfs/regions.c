// SPDX-License-Identifier: GPL-2.0
/* The regions and layouts files. */
#include <linux/module.h>
#include <arch/abi.h>
#include <arch/registry.h>

#include "abi/names.h"
#include "compat/ftrace.h"
#include "debugfs/lists.h"
#include "registry/registry.h"

#define WORD	((int)sizeof(long))

static const char *layout_of(const struct jf_region *region)
{
	bool known = false, unknown = false;
	unsigned int i;

	for (i = 0; i < region->nr_rows; i++) {
		if (region->rows[i].base)
			known = true;
		else if (region->rows[i].reason != JITFRAME_NOT_CODE)
			unknown = true;
	}
	if (!known)
		return "unknown";
	return unknown ? "partial" : "exact";
}

/* From the innermost: those in registers, and then those in frame records. */
static void show_return_addresses(struct seq_file *m, const struct jitframe_row *row)
{
	const struct jf_cpu_reg *reg;
	const char *before = " ra=";
	int record;

	for (reg = JF_CPU.returns; reg < JF_CPU.returns + ARRAY_SIZE(JF_CPU.returns); reg++) {
		if (row->flags & reg->flag) {
			seq_printf(m, "%s%s", before, reg->word);
			before = ",";
		}
	}
	for (record = -row->cfa; row->bp && record <= row->bp; record += 2 * WORD) {
		seq_printf(m, "%scfa%d", before, record + WORD);
		before = ",";
	}
}

static void show_row(struct seq_file *m, const struct jitframe_row *row, unsigned long origin)
{
	seq_printf(m, "\t+0x%04x ", row->offset);
	if (!row->base) {
		seq_printf(m, "unknown %s\n", jf_reason_names[row->reason]);
		return;
	}
	seq_printf(m, "cfa=%s+%d ", JF_CPU.bases[row->base].word, row->cfa);
	if (row->bp)
		seq_printf(m, "bp=cfa%d", row->bp);
	else
		seq_puts(m, "bp=same");
	if (JF_CPU.dwarf_link)
		show_return_addresses(m, row);
	if (row->flags & JITFRAME_ROW_DETOUR)
		seq_printf(m, " %s=%016lx", row->flags & JITFRAME_ROW_COPY ? "copy" : "detour",
			   origin);
	seq_putc(m, '\n');
}

static int show_region(struct seq_file *m, void *item)
{
	const struct jf_region *region = item;
	struct jf_filter filter;

	if (item == SEQ_START_TOKEN) {
		seq_printf(m, "%-33s %-17s %-7s %6s %15s %-8s " JF_FILTER_COLUMNS " name\n",
			   "# start-end", "kind", "layout", "id", "born", "owner");
		return 0;
	}
	jf_show_range(m, region->start, region->size, jf_region_is_hardened(region));
	seq_printf(m, "%-17s %-7s ", jf_region_kind(region), layout_of(region));
	jf_show_id(m, region->id);
	jf_show_time(m, region->born);
	/* A module's regions go a grace period before it does. */
	jf_show_name(m, module_name(region->owner), ' ');
	filter = jf_registry_filter(region);
	jf_show_filter(m, &filter);
	jf_show_name(m, jf_region_name(region), '\n');
	return 0;
}

static int show_layout(struct seq_file *m, void *item)
{
	const struct jf_region *region = item;
	unsigned long origin;
	unsigned int i;

	show_region(m, item);
	if (item == SEQ_START_TOKEN) {
		/* The first format has no such line, and only one CPU. */
		if (JF_CPU.export_version > 1)
			seq_printf(m, "# cpu %s %016lx\n", JF_CPU.machine, jf_signature_bits());
		return 0;
	}
	origin = region->origin & jf_address_mask(m, jf_region_is_hardened(region));
	for (i = 0; i < region->nr_rows; i++)
		show_row(m, &region->rows[i], origin);
	return 0;
}

/* Going by address keeps the lines sorted and apart, whatever changes between reads. */
static void *region_at_cursor(const struct jf_reader *reader)
{
	/* Without ftrace, any region may have outlived its code. */
	return jf_ftrace_is_dead() ? NULL : (void *)jf_registry_next(reader->cursor);
}

static void *start_regions(struct seq_file *m, loff_t *pos)
	__acquires(RCU)
{
	struct jf_reader *reader = m->private;

	rcu_read_lock();
	if (*pos)
		return region_at_cursor(reader);
	reader->cursor = 0;
	return SEQ_START_TOKEN;
}

static void *next_region(struct seq_file *m, void *item, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	++*pos;
	if (item != SEQ_START_TOKEN)
		reader->cursor = jf_region_end(item);
	return region_at_cursor(reader);
}

static void stop_regions(struct seq_file *m, void *item)
	__releases(RCU)
{
	rcu_read_unlock();
}

const struct seq_operations jf_regions_ops = {
	.start = start_regions,
	.next = next_region,
	.stop = stop_regions,
	.show = show_region,
};

const struct seq_operations jf_layouts_ops = {
	.start = start_regions,
	.next = next_region,
	.stop = stop_regions,
	.show = show_layout,
};
