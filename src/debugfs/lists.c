// SPDX-License-Identifier: GPL-2.0
/*
 * What the debugfs files that list things have in common: seq_file operations that wrap those of
 * each struct jf_list, and functions that print the shared columns.
 */
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/string_helpers.h>

#include "abi/names.h"
#include "compat/bpf.h"
#include "compat/kallsyms.h"
#include "debugfs/debugfs.h"

static size_t reader_size(const struct jf_list *list)
{
	return list->reader_size ?: sizeof(struct jf_reader);
}

static void release(struct jf_reader *reader)
{
	if (reader->list->release)
		reader->list->release(reader);
}

/*
 * seq_file passes position 0 for the first read, and also when it replays the file for a seek.  In
 * both cases reset the reader's state, so that the list starts from its beginning.
 */
static void *start(struct seq_file *m, loff_t *pos)
{
	struct jf_reader *reader = m->private;

	if (!*pos) {
		release(reader);
		reader->cursor = 0;
		memset(reader + 1, 0, reader_size(reader->list) - sizeof(*reader));
	}
	return reader->list->ops.start(m, pos);
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	const struct jf_reader *reader = m->private;

	return reader->list->ops.next(m, item, pos);
}

static void stop(struct seq_file *m, void *item)
{
	const struct jf_reader *reader = m->private;

	if (reader->list->ops.stop)
		reader->list->ops.stop(m, item);
}

/*
 * Fail if the reader has been killed.  One system call can visit every record of a long list: a
 * seek formats all the records that it passes, and a read continues for as long as records are
 * skipped.  seq_file doesn't check for signals in either loop.
 */
static int show(struct seq_file *m, void *item)
{
	const struct jf_reader *reader = m->private;

	return fatal_signal_pending(current) ? -EINTR : reader->list->ops.show(m, item);
}

static const struct seq_operations list_ops = {
	.start = start,
	.next = next,
	.stop = stop,
	.show = show,
};

int jf_list_open(struct file *file, const struct jf_list *list)
{
	struct jf_reader *reader = __seq_open_private(file, &list_ops, reader_size(list));

	if (!reader)
		return -ENOMEM;
	reader->list = list;
	reader->with_addresses = jf_shows_addresses(file->f_cred);
	return 0;
}

int jf_list_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;

	release(m->private);
	return seq_release_private(inode, file);
}

/*
 * Return a mask to AND with an address before printing it: 0 if /proc/kallsyms would hide the
 * address from this reader, and otherwise all ones.  @hardened says that the address must also be
 * hidden whenever those of BPF programs are.
 */
unsigned long jf_address_mask(const struct seq_file *m, bool hardened)
{
	const struct jf_reader *reader = m->private;

	return reader->with_addresses && !(hardened && jf_bpf_is_hidden()) ? ~0UL : 0;
}

void jf_show_range(struct seq_file *m, unsigned long start, u32 size, bool hardened)
{
	unsigned long mask = jf_address_mask(m, hardened);

	seq_printf(m, "%016lx-%016lx ", start & mask, (start + size) & mask);
}

void jf_show_id(struct seq_file *m, u32 id)
{
	if (id)
		seq_printf(m, "%6u ", id);
	else
		seq_puts(m, "     - ");
}

void jf_show_time(struct seq_file *m, u64 time)
{
	if (time)
		seq_printf(m, "%5llu.%09llu ", time / NSEC_PER_SEC, time % NSEC_PER_SEC);
	else
		seq_printf(m, "%15s ", "-");
}

void jf_show_filter(struct seq_file *m, const struct jf_filter_process *filter)
{
	seq_printf(m, "%-7s ", jf_use_names[filter->use]);
	jf_show_id(m, filter->length);
	jf_show_id(m, filter->pid);
	jf_show_name(m, filter->comm, ' ');
}

/*
 * Print @size bytes of @text.  A space, a backslash and any byte that isn't printable ASCII are
 * each printed as a backslash and three octal digits.
 */
void jf_show_escaped(struct seq_file *m, const char *text, size_t size)
{
	seq_escape_mem(m, text, size, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
}

/* Show @name as one field, followed by @after.  An empty name becomes "-". */
void jf_show_name(struct seq_file *m, const char *name, char after)
{
	name = *name ? name : "-";
	jf_show_escaped(m, name, strlen(name));
	seq_putc(m, after);
}
