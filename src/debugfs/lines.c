// SPDX-License-Identifier: GPL-2.0
/* The lines file.  Position n + 1 is the program that was kept as number n. */
#include <linux/bpf.h>

#include "debugfs/lists.h"
#include "registry/lines.h"

static void *start(struct seq_file *m, loff_t *pos)
{
	struct jf_lines *lines;

	if (!*pos)
		return SEQ_START_TOKEN;
	lines = jf_lines_get(*pos - 1);
	if (lines)
		*pos = lines->number + 1;
	return lines;
}

static void stop(struct seq_file *m, void *item)
{
	if (item && item != SEQ_START_TOKEN)
		jf_lines_put(item);
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	stop(m, item);
	++*pos;
	return start(m, pos);
}

static int show(struct seq_file *m, void *item)
{
	const unsigned long mask = jf_address_mask(m, true);
	const struct jf_lines *kept = item;
	const struct jf_line *line;

	if (item == SEQ_START_TOKEN) {
		seq_puts(m, "# id address line column file\n");
		return 0;
	}
	for (line = kept->lines; line < kept->lines + kept->count; line++) {
		if (seq_has_overflowed(m))
			break;
		seq_printf(m, "%u %016llx %u %u ", kept->id, line->address & mask,
			   BPF_LINE_INFO_LINE_NUM(line->line_col),
			   BPF_LINE_INFO_LINE_COL(line->line_col));
		jf_show_name(m, jf_lines_files(kept) + line->file, '\n');
		cond_resched();
	}
	return 0;
}

const struct seq_operations jf_lines_ops = {
	.start = start,
	.next = next,
	.stop = stop,
	.show = show,
};
