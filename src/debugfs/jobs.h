/* SPDX-License-Identifier: GPL-2.0 */
/* Work that a reader of debugfs hands to a workqueue, so that it can wait for it killably. */
#ifndef _JF_DEBUGFS_JOBS_H
#define _JF_DEBUGFS_JOBS_H

#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

/*
 * A job is static, and so are its arguments and results, because a run continues after the
 * reader that started it has been killed.  Readers take turns:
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

#endif /* _JF_DEBUGFS_JOBS_H */
