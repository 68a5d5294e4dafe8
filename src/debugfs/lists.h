/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that list things share. */
#ifndef _JF_DEBUGFS_LISTS_H
#define _JF_DEBUGFS_LISTS_H

#include <linux/seq_file.h>

#include "registry/region.h"

#define JF_FILTER_COLUMNS	"use     length    pid comm"

/* An open file that lists things. */
struct jf_reader {
	u64 cursor;		/* what comes before this has been shown */
	bool with_addresses;
};

extern const struct seq_operations jf_regions_ops, jf_layouts_ops, jf_history_ops, jf_lines_ops;
extern const struct seq_operations jf_blockers_ops, jf_disputes_ops;

unsigned long jf_address_mask(const struct seq_file *m, bool hardened);
void jf_show_range(struct seq_file *m, unsigned long start, u32 size, bool hardened);
void jf_show_id(struct seq_file *m, u32 id);
void jf_show_time(struct seq_file *m, u64 time);
void jf_show_filter(struct seq_file *m, const struct jf_filter *filter);
void jf_show_name(struct seq_file *m, const char *name, char after);

#endif /* _JF_DEBUGFS_LISTS_H */
