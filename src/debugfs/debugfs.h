/* SPDX-License-Identifier: GPL-2.0 */
/* The files in debugfs; docs/formats.md gives their formats. */
#ifndef _JF_DEBUGFS_DEBUGFS_H
#define _JF_DEBUGFS_DEBUGFS_H

#include <linux/mutex.h>
#include <linux/seq_file.h>
#include <linux/types.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "abi/names.h"
#include "registry/region.h"

bool jf_debugfs_start(void);
void jf_debugfs_stop(void);

/* The titles of the columns that jf_show_filter() prints. */
#define JF_FILTER_COLUMNS	"use     length    pid comm"

/* The state of one open list file.  It is the seq_file's private data. */
struct jf_reader {
	const struct jf_list *list;
	u64 cursor;		/* the next address, thread id or other key to show */
	bool with_addresses;	/* may the opener see kernel addresses? */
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
void jf_show_filter(struct seq_file *m, const struct jf_filter_process *filter);
void jf_show_escaped(struct seq_file *m, const char *text, size_t size);
void jf_show_name(struct seq_file *m, const char *name, char after);

/* examine.c */
struct task_struct;

/* As MAX_STACK_ENTRIES in kernel/livepatch/transition.c. */
#define JF_LIVEPATCH_MAX_FRAMES	100

/* What livepatch would find on a task's stack. */
struct jf_examination {
	enum jf_blocked reason;	/* why the task would hold up a live patch, or JF_NOT_BLOCKED */
	unsigned long ip;	/* the address of the frame that causes "reason", or 0 */
	unsigned int nr_frames;
	unsigned long frames[JF_LIVEPATCH_MAX_FRAMES];	/* innermost first */
};

int jf_examine_task(struct task_struct *task, struct jf_examination *found);

/* jobs.c */

/*
 * A job is work that a reader of debugfs hands to a workqueue, because the work may sleep
 * uninterruptibly and the reader must stay killable.
 *
 * A run continues after the reader that started it has been killed, so a job, its arguments and its
 * results must be static variables.  Readers therefore take turns:
 *
 *	err = jf_job_lock(&job);
 *	if (err)
 *		return err;
 *	... store the arguments ...
 *	err = jf_job_run(&job);
 *	... unless err, use the results ...
 *	jf_job_unlock(&job);
 */
struct jf_job {
	struct work_struct work;
	void (*function)(struct jf_job *job);
	struct mutex lock;	/* held by the reader whose turn it is */
	wait_queue_head_t finished;
	bool running;
};

void jf_job_work(struct work_struct *work);

#define JF_JOB_INIT(name, job_function) {					\
	.work = __WORK_INITIALIZER((name).work, jf_job_work),			\
	.function = (job_function),						\
	.lock = __MUTEX_INITIALIZER((name).lock),				\
	.finished = __WAIT_QUEUE_HEAD_INITIALIZER((name).finished),		\
}

int jf_job_lock(struct jf_job *job);
int jf_job_run(struct jf_job *job);
void jf_job_unlock(struct jf_job *job);
void jf_job_drain(struct jf_job *job);

#endif /* _JF_DEBUGFS_DEBUGFS_H */
