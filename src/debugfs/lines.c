// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs file "lines", which lists the source lines of recently unloaded BPF programs.
 *
 * Each seq_file record must be shorter than a page.  A program can have 250,000 source lines, and
 * its BTF can hold a file name of any length.  So one record is one source line with the first
 * NAME_CHUNK bytes of its file name, and the rest of a longer name follows in further records.
 */
#include <linux/bpf.h>

#include "debugfs/debugfs.h"
#include "registry/lines.h"

#define NAME_CHUNK	512	/* escaping can make a chunk four times as long */

struct lines_reader {
	struct jf_reader reader;	/* the cursor is the next program's jf_lines.number */
	/*
	 * The program that is being shown, or NULL.  The reader keeps a reference between reads, so
	 * that it can finish a program that is dropped from jf_kept_lines meanwhile.  Each line
	 * covers the code up to the next line's address, so in a truncated list the last line would
	 * seem to cover all the remaining code.
	 */
	struct jf_lines *program;
	u32 line;			/* the index of the record's line */
	u32 name_offset;		/* how much of that line's file name has been shown */
};

static void release(struct jf_reader *reader)
{
	struct lines_reader *at = container_of(reader, struct lines_reader, reader);

	if (at->program)
		jf_lines_put(at->program);
	at->program = NULL;
}

static const char *rest_of_name(const struct lines_reader *at)
{
	return jf_lines_files(at->program) + at->program->lines[at->line].file + at->name_offset;
}

static bool is_last_chunk(const char *name)
{
	return strnlen(name, NAME_CHUNK + 1) <= NAME_CHUNK;
}

static void *start(struct seq_file *m, loff_t *pos)
{
	struct lines_reader *at = m->private;

	if (!*pos)
		return SEQ_START_TOKEN;
	if (!at->program) {
		at->program = jf_lines_get(at->reader.cursor);
		at->line = 0;
	}
	return at->program;
}

static void advance(struct lines_reader *at)
{
	if (!is_last_chunk(rest_of_name(at))) {
		at->name_offset += NAME_CHUNK;
		return;
	}
	at->name_offset = 0;
	if (++at->line == at->program->count) {
		at->reader.cursor = at->program->number + 1;
		release(&at->reader);
	}
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	if (item != SEQ_START_TOKEN)
		advance(m->private);
	cond_resched();
	++*pos;
	return start(m, pos);
}

static int show(struct seq_file *m, void *item)
{
	const struct lines_reader *at = m->private;
	const struct jf_line *line;
	const char *name;

	if (item == SEQ_START_TOKEN) {
		seq_puts(m, "# id address line column file\n");
		return 0;
	}
	line = &at->program->lines[at->line];
	if (!at->name_offset)
		seq_printf(m, "%u %016llx %u %u ", at->program->id,
			   line->address & jf_address_mask(m, true),
			   BPF_LINE_INFO_LINE_NUM(line->line_col),
			   BPF_LINE_INFO_LINE_COL(line->line_col));
	name = rest_of_name(at);
	if (is_last_chunk(name))
		jf_show_name(m, name, '\n');
	else
		jf_show_escaped(m, name, NAME_CHUNK);
	return 0;
}

const struct jf_list jf_lines_list = {
	.ops = { .start = start, .next = next, .show = show },
	.reader_size = sizeof(struct lines_reader),
	.release = release,
};
