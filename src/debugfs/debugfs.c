// SPDX-License-Identifier: GPL-2.0
/* The directory, and the files of counters and features. */
#include <linux/debugfs.h>

#include "api/worker.h"
#include "base/features.h"
#include "base/stats.h"
#include "compat/kallsyms.h"
#include "compiled/functions.h"
#include "debugfs/debugfs.h"
#include "debugfs/lists.h"
#include "hook/hook.h"
#include "providers/scans.h"
#include "registry/history.h"
#include "registry/lines.h"
#include "registry/registry.h"

static struct dentry *directory;

static void wait_for_births(void)
{
	jf_rescan_flush();
	jf_worker_flush();
}

static int open_list(struct inode *inode, struct file *file)
{
	struct jf_reader *reader;

	if (inode->i_private == &jf_blockers_ops && !jf_has(JF_BLOCKERS))
		return -EOPNOTSUPP;
	reader = __seq_open_private(file, inode->i_private, sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->with_addresses = jf_shows_addresses(file->f_cred);
	wait_for_births();
	return 0;
}

static const struct file_operations list_fops = {
	.owner = THIS_MODULE,
	.open = open_list,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

static int stats_show(struct seq_file *m, void *unused)
{
	u64 latest;

	wait_for_births();
	jf_hook_show(m);
	seq_printf(m, "loaded_ns %llu\n", jf_registry_clock_start());
	seq_printf(m, "regions %lu\n", jf_registry_count());
	seq_printf(m, "region_bytes %lu\n", jf_registry_bytes());
	seq_printf(m, "history_lost %llu\n", jf_history_lost(&latest));
	seq_printf(m, "history_lost_ns %llu\n", latest);
	seq_printf(m, "lines_bytes %lu\n", jf_lines_bytes());
	seq_printf(m, "function_bytes %lu\n", JF_READS_COMPILED ? jf_functions_bytes() : 0);
	jf_stats_show(m);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static int features_show(struct seq_file *m, void *unused)
{
	jf_audit_now();
	jf_features_show(m, jf_hook_is_obstructed);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(features);

static bool create_file(const char *name, const void *data, const struct file_operations *fops)
{
	return !IS_ERR(debugfs_create_file(name, 0400, directory, (void *)data, fops));
}

static bool create(const char *name, const struct seq_operations *list)
{
	return create_file(name, list, &list_fops);
}

/* Make all the files or none, and return which.  The hook works without them. */
bool jf_debugfs_start(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	if (create("regions", &jf_regions_ops) && create("layouts", &jf_layouts_ops) &&
	    create("history", &jf_history_ops) && create("blockers", &jf_blockers_ops) &&
	    create("lines", &jf_lines_ops) && create("disputes", &jf_disputes_ops) &&
	    create_file("stats", NULL, &stats_fops) &&
	    create_file("features", NULL, &features_fops))
		return true;
	debugfs_remove(directory);
	directory = NULL;
	return false;
}

void jf_debugfs_stop(void)
{
	debugfs_remove(directory);
}
