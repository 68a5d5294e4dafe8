// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs files "regions" and "layouts".  "regions" has a line for each registered range of
 * generated code.  "layouts" follows each such line with the region's rows, which are its unwind
 * table.
 */
#include <linux/module.h>
#include <linux/sched.h>
#include <arch/abi.h>
#include <arch/registry.h>

#include "abi/names.h"
#include "compat/ftrace.h"
#include "debugfs/debugfs.h"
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

/*
 * On arm64, print " ra=" and the places of @row's return addresses, innermost first: the registers
 * that hold one, and then the slots in frame records, as offsets from the CFA.
 */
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
		seq_printf(m, "%-33s %-17s %-7s %6s %15s %-8s " JF_FILTER_COLUMNS " cgroup name\n",
			   "# start-end", "kind", "layout", "id", "born", "owner");
		return 0;
	}
	jf_show_range(m, region->start, region->size, jf_region_is_hardened(region));
	seq_printf(m, "%-17s %-7s ", jf_region_kind(region), layout_of(region));
	jf_show_id(m, region->id);
	jf_show_time(m, region->born);
	/*
	 * region->owner is safe to read under RCU: an unloading module's regions are removed, and a
	 * grace period passes, before its struct module is freed.
	 */
	jf_show_name(m, module_name(region->owner), ' ');
	filter = jf_registry_filter(region);
	jf_show_filter(m, &filter.process);
	if (filter.cgroup)
		seq_printf(m, "%llu ", filter.cgroup);
	else
		seq_puts(m, "- ");
	jf_show_name(m, jf_region_name(region), '\n');
	return 0;
}

/*
 * Return the next region to show, or NULL at the end.  The cursor is an address and not an index,
 * so the lines stay sorted and never overlap, even if regions come and go between two reads.
 */
static struct jf_region *region_at_cursor(const struct jf_reader *reader)
{
	/* After ftrace_kill() we no longer see code being freed, so any region may be stale. */
	return jf_ftrace_is_dead() ? NULL : (struct jf_region *)jf_registry_next(reader->cursor);
}

/*
 * Let other tasks run between two records.  cond_resched_rcu() won't do: with PREEMPT_RCU it does
 * nothing, even on a kernel that was booted with preempt=none.
 */
static void resched_outside_rcu(void)
{
	rcu_read_unlock();
	cond_resched();
	rcu_read_lock();
}

static void *start_regions(struct seq_file *m, loff_t *pos)
	__acquires(RCU)
{
	rcu_read_lock();
	return *pos ? region_at_cursor(m->private) : SEQ_START_TOKEN;
}

static void *next_region(struct seq_file *m, void *item, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	++*pos;
	if (item != SEQ_START_TOKEN)
		reader->cursor = jf_region_end(item);
	resched_outside_rcu();
	return region_at_cursor(reader);
}

static void stop_regions(struct seq_file *m, void *item)
	__releases(RCU)
{
	rcu_read_unlock();
}

const struct jf_list jf_regions_list = {
	.ops = {
		.start = start_regions,
		.next = next_region,
		.stop = stop_regions,
		.show = show_region,
	},
};

/*
 * In the layouts file, a region's line is one record and each of its rows is another.  The reader
 * keeps a reference to the region between reads, so the rows always belong to the line above
 * them, even if the region is updated or unregistered meanwhile.
 */
struct layouts_reader {
	struct jf_reader reader;
	struct jf_region *region;	/* the region being shown, or NULL */
	unsigned int record;		/* 0 for the region's line, and n + 1 for row n */
};

static void release_layout(struct jf_reader *reader)
{
	struct layouts_reader *at = container_of(reader, struct layouts_reader, reader);

	if (at->region)
		jf_region_put(at->region);
	at->region = NULL;
}

/*
 * Return the region that the current record belongs to, or NULL at the end.  Called under RCU.
 *
 * A region's line prints the name of the owning module, and our reference to the region doesn't
 * keep that module loaded; only RCU does.  So until that line has been shown, look the region up
 * again in each RCU read-side critical section.
 */
static void *current_layout(struct layouts_reader *at)
{
	if (!at->record) {
		release_layout(&at->reader);
		do
			at->region = region_at_cursor(&at->reader);
		while (at->region && !refcount_inc_not_zero(&at->region->refs));
	}
	return at->region;
}

static void *start_layouts(struct seq_file *m, loff_t *pos)
	__acquires(RCU)
{
	rcu_read_lock();
	return *pos ? current_layout(m->private) : SEQ_START_TOKEN;
}

static void *next_layout(struct seq_file *m, void *item, loff_t *pos)
{
	struct layouts_reader *at = m->private;

	++*pos;
	if (item != SEQ_START_TOKEN && ++at->record > at->region->nr_rows) {
		at->reader.cursor = jf_region_end(at->region);
		at->record = 0;
	}
	resched_outside_rcu();
	return current_layout(at);
}

static int show_layout(struct seq_file *m, void *item)
{
	const struct layouts_reader *at = m->private;
	const struct jf_region *region = item;

	if (at->record) {
		show_row(m, &region->rows[at->record - 1],
			 region->origin & jf_address_mask(m, jf_region_is_hardened(region)));
		return 0;
	}
	show_region(m, item);
	/*
	 * After the header, name the CPU.  x86-64 omits this line, because it still uses version 1
	 * of the format, which predates support for other CPUs.
	 */
	if (item == SEQ_START_TOKEN && JF_CPU.export_version > 1)
		seq_printf(m, "# cpu %s %016lx\n", JF_CPU.machine, jf_signature_bits());
	return 0;
}

const struct jf_list jf_layouts_list = {
	.ops = {
		.start = start_layouts,
		.next = next_layout,
		.stop = stop_regions,
		.show = show_layout,
	},
	.reader_size = sizeof(struct layouts_reader),
	.release = release_layout,
};
