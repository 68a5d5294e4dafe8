// SPDX-License-Identifier: GPL-2.0
#include <linux/string_helpers.h>

#include "abi/names.h"
#include "compat/bpf.h"
#include "debugfs/lists.h"

/* All ones, or 0 where /proc/kallsyms would hide the address from this reader. */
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

void jf_show_filter(struct seq_file *m, const struct jf_filter *filter)
{
	seq_printf(m, "%-7s ", jf_use_names[filter->use]);
	jf_show_id(m, filter->length);
	jf_show_id(m, filter->pid);
	jf_show_name(m, filter->comm, ' ');
}

/* Anything but a printable ASCII character becomes \ and three octal digits. */
void jf_show_name(struct seq_file *m, const char *name, char after)
{
	seq_escape_str(m, *name ? name : "-", ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " \\");
	seq_putc(m, after);
}
