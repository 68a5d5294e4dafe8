/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that list things share. */
#ifndef _JF_DEBUGFS_LISTS_H
#define _JF_DEBUGFS_LISTS_H

#include <linux/seq_file.h>

#include "registry/region.h"

#define JF_FILTER_COLUMNS	"use     length    pid comm"

/* An open file that lists things.  It is the seq_file's private data. */
struct jf_reader {
	const struct jf_list *list;
	u64 cursor;		/* what comes before this has been shown */
	bool with_addresses;
};

/*
 * A file that lists things.  seq_file grows its buffer until one record fits, so every record
 * must be shorter than a page: an object with a longer text is shown as several records.
 */
struct jf_list {
	const struct seq_operations ops;
	/* If not 0, the size of a structure that starts with the struct jf_reader. */
	size_t reader_size;
	/* If not NULL, drops the references that @reader keeps between two reads. */
	void (*release)(struct jf_reader *reader);
};

extern const struct jf_list jf_regions_list, jf_layouts_list, jf_history_list, jf_lines_list;
extern const struct jf_list jf_blockers_list, jf_stacks_list, jf_disputes_list;

int jf_list_open(struct file *file, const struct jf_list *list);
int jf_list_release(struct inode *inode, struct file *file);
void jf_disputes_drain(void);

unsigned long jf_address_mask(const struct seq_file *m, bool hardened);
void jf_show_range(struct seq_file *m, unsigned long start, u32 size, bool hardened);
void jf_show_id(struct seq_file *m, u32 id);
void jf_show_time(struct seq_file *m, u64 time);
void jf_show_filter(struct seq_file *m, const struct jf_filter *filter);
void jf_show_escaped(struct seq_file *m, const char *text, size_t size);
void jf_show_name(struct seq_file *m, const char *name, char after);

#endif /* _JF_DEBUGFS_LISTS_H */
