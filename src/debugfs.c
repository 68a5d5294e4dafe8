// SPDX-License-Identifier: GPL-2.0
/* The files in debugfs; docs/debugfs.md gives their formats. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "compat/kernel.h"
#include "debugfs.h"
#include "hook/hook.h"
#include "providers/provider.h"
#include "registry.h"
#include "stats.h"
#include "worker.h"

static const char *const base_names[] = {
	[JITFRAME_SP]		= "sp",
	[JITFRAME_BP]		= "bp",
	[JITFRAME_DX]		= "dx",
};

static const char *const reason_names[] = {
	[JITFRAME_UNSPECIFIED]	= "unspecified",
	[JITFRAME_NOT_CODE]	= "not-code",
	[JITFRAME_PENDING]	= "pending",
	[JITFRAME_UNREACHED]	= "unreached",
	[JITFRAME_CONFLICT]	= "conflict",
	[JITFRAME_SP_LOST]	= "sp-lost",
	[JITFRAME_BP_LOST]	= "bp-lost",
	[JITFRAME_BAD_DEPTH]	= "bad-depth",
	[JITFRAME_BAD_INSN]	= "bad-instruction",
	[JITFRAME_BAD_EXIT]	= "bad-exit",
	[JITFRAME_OVERLAP]	= "overlap",
	[JITFRAME_TOO_COMPLEX]	= "too-complex",
};

struct reader {
	unsigned long cursor;	/* regions that start below this have been shown */
	bool with_rows;
	bool with_addresses;
};

static struct dentry *directory;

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

static bool shows(const struct reader *reader, const struct jf_region *region)
{
	bool like_bpf = (region->flags & JITFRAME_HARDENED) || !(region->flags & JITFRAME_LISTED);

	return reader->with_addresses && !(like_bpf && jf_bpf_is_hidden());
}

/* Anything but a printable ASCII character becomes \ and three octal digits. */
static void show_name(struct seq_file *m, const char *name)
{
	seq_escape_str(m, name, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

static void show_row(struct seq_file *m, const struct jitframe_row *row, unsigned long origin)
{
	seq_printf(m, "\t+0x%04x ", row->offset);
	if (!row->base) {
		seq_printf(m, "unknown %s\n", reason_names[row->reason]);
		return;
	}
	seq_printf(m, "cfa=%s+%d ", base_names[row->base], row->cfa);
	if (row->bp)
		seq_printf(m, "bp=cfa%d", row->bp);
	else
		seq_puts(m, "bp=same");
	if (row->flags & JITFRAME_ROW_DETOUR)
		seq_printf(m, " %s=%016lx", row->flags & JITFRAME_ROW_COPY ? "copy" : "detour",
			   origin);
	seq_putc(m, '\n');
}

static int show_region(struct seq_file *m, void *item)
{
	const struct reader *reader = m->private;
	const struct jf_region *region = item;
	unsigned long mask;
	unsigned int i;

	if (item == SEQ_START_TOKEN) {
		seq_printf(m, "%-33s %-17s %-7s %6s %-8s name\n", "# start-end", "kind", "layout",
			   "id", "owner");
		return 0;
	}

	mask = shows(reader, region) ? ~0UL : 0;
	seq_printf(m, "%016lx-%016lx %-17s %-7s ", region->start & mask,
		   jf_region_end(region) & mask, jf_region_kind(region), layout_of(region));
	if (region->id)
		seq_printf(m, "%6u ", region->id);
	else
		seq_puts(m, "     - ");
	/* A module's regions go a grace period before it does. */
	show_name(m, module_name(region->owner));
	seq_putc(m, ' ');
	show_name(m, jf_region_name(region));
	seq_putc(m, '\n');

	for (i = 0; reader->with_rows && i < region->nr_rows; i++)
		show_row(m, &region->rows[i], region->origin & mask);
	return 0;
}

/* Going by address keeps the lines sorted and apart, whatever changes between reads. */
static void *region_at_cursor(const struct reader *reader)
{
	const struct jf_region *region = jf_registry_next(reader->cursor);

	while (region && region->start < reader->cursor)
		region = jf_registry_next(jf_region_end(region));
	return (void *)region;
}

static void *start_regions(struct seq_file *m, loff_t *pos)
	__acquires(RCU)
{
	struct reader *reader = m->private;

	rcu_read_lock();
	if (*pos)
		return region_at_cursor(reader);
	reader->cursor = 0;
	return SEQ_START_TOKEN;
}

static void *next_region(struct seq_file *m, void *item, loff_t *pos)
{
	struct reader *reader = m->private;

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

static const struct seq_operations region_ops = {
	.start = start_regions,
	.next = next_region,
	.stop = stop_regions,
	.show = show_region,
};

static void wait_for_births(void)
{
	jf_providers_flush();
	jf_worker_flush();
}

static int open_regions(struct inode *inode, struct file *file)
{
	struct reader *reader = __seq_open_private(file, &region_ops, sizeof(*reader));

	if (!reader)
		return -ENOMEM;
	reader->with_rows = inode->i_private;
	reader->with_addresses = jf_shows_addresses(file->f_cred);
	wait_for_births();
	return 0;
}

static const struct file_operations regions_fops = {
	.owner = THIS_MODULE,
	.open = open_regions,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

static size_t region_bytes(void)
{
	const struct jf_region *region;
	size_t bytes = 0;

	rcu_read_lock();
	for (region = jf_registry_next(0); region; region = jf_registry_next(jf_region_end(region)))
		bytes += jf_region_bytes(region);
	rcu_read_unlock();
	return bytes;
}

static int stats_show(struct seq_file *m, void *unused)
{
	wait_for_births();
	jf_hook_show(m);
	seq_printf(m, "regions %lu\n", jf_registry_count());
	seq_printf(m, "region_bytes %zu\n", region_bytes());
	jf_stats_show(m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

/* Returns whether the files exist.  The hook works without them. */
bool jf_debugfs_start(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file("regions", 0400, directory, NULL, &regions_fops);
	debugfs_create_file("layouts", 0400, directory, (void *)true, &regions_fops);
	debugfs_create_file("stats", 0400, directory, NULL, &stats_fops);
	return !IS_ERR(directory);
}

void jf_debugfs_stop(void)
{
	debugfs_remove(directory);
}
