// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs file "history", which lists the most recently freed regions of generated code, oldest
 * first.  registry/history.c numbers its entries from 0.  The seq_file position 0 is the header
 * line, and position n + 1 is entry number n.
 */
#include <linux/sched.h>

#include "debugfs/debugfs.h"
#include "registry/history.h"

static void *start(struct seq_file *m, loff_t *pos)
{
	struct jf_reader *reader = m->private;
	struct jf_filter_process filter;
	struct jf_dead_region dead;

	if (!*pos)
		return SEQ_START_TOKEN;
	reader->cursor = *pos - 1;
	if (!jf_history_get(&reader->cursor, &dead, &filter))
		return NULL;
	*pos = reader->cursor + 1;
	return reader;
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	cond_resched();
	++*pos;
	return start(m, pos);
}

static int show(struct seq_file *m, void *item)
{
	const struct jf_reader *reader = item;
	struct jf_filter_process filter;
	struct jf_dead_region dead;
	u64 number;

	if (item == SEQ_START_TOKEN) {
		seq_printf(m, "%-33s %-17s %6s %15s %15s " JF_FILTER_COLUMNS " name\n",
			   "# start-end", "kind", "id", "born", "died");
		return 0;
	}
	number = reader->cursor;
	if (!jf_history_get(&number, &dead, &filter) || number != reader->cursor)
		return SEQ_SKIP;

	jf_show_range(m, dead.start, dead.size, dead.hardened);
	seq_printf(m, "%-17s ", dead.kind);
	jf_show_id(m, dead.id);
	jf_show_time(m, dead.born);
	jf_show_time(m, dead.died);
	jf_show_filter(m, &filter);
	jf_show_name(m, dead.name, '\n');
	return 0;
}

const struct jf_list jf_history_list = {
	.ops = { .start = start, .next = next, .show = show },
};
