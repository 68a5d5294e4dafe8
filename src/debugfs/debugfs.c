// SPDX-License-Identifier: GPL-2.0
/*
 * Create and remove /sys/kernel/debug/jitframe, and implement its files "stats" and "features".
 * The other files are lists, each defined by a struct jf_list.
 */
#include <linux/debugfs.h>
#include <linux/sizes.h>

#include "api/api.h"
#include "base/features.h"
#include "base/stats.h"
#include "compiled/compiled.h"
#include "debugfs/debugfs.h"
#include "hook/hook.h"
#include "providers/providers.h"
#include "registry/history.h"
#include "registry/lines.h"
#include "registry/registry.h"

static struct dentry *directory;

/*
 * Wait for the deferred work on newly generated code: a rescan for code that couldn't be registered
 * when it was created, and analyses that were left to the worker.  A reader then sees the code that
 * existed when it opened the file.
 */
static void wait_for_births(struct jf_job *unused)
{
	jf_rescan_flush();
	jf_worker_flush();
}

static struct jf_job births = JF_JOB_INIT(births, wait_for_births);

static int open_list(struct inode *inode, struct file *file)
{
	const struct jf_list *list = inode->i_private;
	int err;

	/*
	 * "blockers" and "stacks" show what livepatch would see now, so they don't run
	 * wait_for_births().  The kworker that ran it could otherwise be listed as a running task.
	 */
	if (list == &jf_blockers_list || list == &jf_stacks_list)
		return jf_has(JF_BLOCKERS) ? jf_list_open(file, list) : -EOPNOTSUPP;

	err = jf_job_lock(&births);
	if (err)
		return err;
	err = jf_job_run(&births);
	jf_job_unlock(&births);
	return err ?: jf_list_open(file, list);
}

static const struct file_operations list_fops = {
	.owner = THIS_MODULE,
	.open = open_list,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = jf_list_release,
};

static void print_stats(struct seq_file *m)
{
	u64 latest;

	wait_for_births(NULL);
	jf_hook_show(m);
	seq_printf(m, "loaded_ns %llu\n", jf_registry_clock_start());
	seq_printf(m, "regions %lu\n", jf_registry_count());
	seq_printf(m, "region_bytes %lu\n", jf_registry_bytes());
	seq_printf(m, "history_lost %llu\n", jf_history_lost(&latest));
	seq_printf(m, "history_lost_ns %llu\n", latest);
	seq_printf(m, "lines_bytes %lu\n", jf_lines_bytes());
	seq_printf(m, "function_bytes %lu\n", JF_READS_COMPILED ? jf_functions_bytes() : 0);
	jf_stats_show(m);
}

static void print_features(struct seq_file *m)
{
	jf_audit_now();
	jf_features_show(m, jf_hook_is_obstructed);
}

/*
 * A short file whose print() may sleep uninterruptibly.  So that the reader can still be killed,
 * print() runs on a workqueue, as a struct jf_job.  It writes into @text, which report_show() then
 * copies to the reader.
 */
struct report {
	struct jf_job job;
	void (*print)(struct seq_file *m);
	size_t length;
	char text[SZ_8K];
};

static void print_report(struct jf_job *job)
{
	struct report *report = container_of(job, struct report, job);
	struct seq_file m = { .buf = report->text, .size = sizeof(report->text) };

	report->print(&m);
	report->length = m.count;
}

static struct report stats = { JF_JOB_INIT(stats.job, print_report), print_stats };
static struct report features = { JF_JOB_INIT(features.job, print_report), print_features };

static int report_show(struct seq_file *m, void *unused)
{
	struct report *report = m->private;
	int err = jf_job_lock(&report->job);

	if (err)
		return err;
	err = jf_job_run(&report->job);
	if (!err && report->length == sizeof(report->text))
		err = -EOVERFLOW;
	if (!err)
		seq_write(m, report->text, report->length);
	jf_job_unlock(&report->job);
	return err;
}
DEFINE_SHOW_ATTRIBUTE(report);

static bool create_file(const char *name, const void *data, const struct file_operations *fops)
{
	return !IS_ERR(debugfs_create_file(name, 0400, directory, (void *)data, fops));
}

static bool create(const char *name, const struct jf_list *list)
{
	return create_file(name, list, &list_fops);
}

void jf_debugfs_stop(void)
{
	debugfs_remove(directory);
	directory = NULL;
	jf_job_drain(&births);
	jf_job_drain(&stats.job);
	jf_job_drain(&features.job);
	jf_disputes_drain();
}

/*
 * Create the directory and its files.  If any can't be created, remove them all and return false;
 * the rest of the module works without them.
 *
 * "stacks" must be created before "stats".  If the jitframe command finds "stats" but no "stacks",
 * it reports that the loaded module is an older version.
 */
bool jf_debugfs_start(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	if (create("regions", &jf_regions_list) && create("layouts", &jf_layouts_list) &&
	    create("history", &jf_history_list) && create("blockers", &jf_blockers_list) &&
	    create("stacks", &jf_stacks_list) && create("lines", &jf_lines_list) &&
	    create("disputes", &jf_disputes_list) && create_file("stats", &stats, &report_fops) &&
	    create_file("features", &features, &report_fops))
		return true;
	jf_debugfs_stop();
	return false;
}
