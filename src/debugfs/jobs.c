// SPDX-License-Identifier: GPL-2.0
/*
 * flush_work() can't be interrupted, and an audit may wait for ftrace_lock or text_mutex for as
 * long as somebody else holds them.  A reader therefore leaves such waits to a job.
 */
#include <linux/sched/signal.h>

#include "debugfs/debugfs.h"

void jf_job_work(struct work_struct *work)
{
	struct jf_job *job = container_of(work, struct jf_job, work);

	job->function(job);
	/* Store the results before job->running.  Pairs with wait_until_idle(). */
	smp_store_release(&job->running, false);
	wake_up_all(&job->finished);
}

static int wait_until_idle(struct jf_job *job)
{
	/* Load job->running before the results.  Pairs with jf_job_work(). */
	return wait_event_killable(job->finished, !smp_load_acquire(&job->running)) ? -EINTR : 0;
}

/*
 * Wait for the other readers, and for any run that a killed reader has left behind.  Returns
 * -EINTR, without the lock, if the caller is killed.
 */
int jf_job_lock(struct jf_job *job)
{
	int err = mutex_lock_killable(&job->lock);

	if (err)
		return err;
	err = wait_until_idle(job);
	if (err)
		mutex_unlock(&job->lock);
	return err;
}

/* Run job->function once.  Returns -EINTR if the caller is killed before the run has ended. */
int jf_job_run(struct jf_job *job)
{
	lockdep_assert_held(&job->lock);
	WRITE_ONCE(job->running, true);
	queue_work(JF_WORKQUEUE, &job->work);
	return wait_until_idle(job);
}

void jf_job_unlock(struct jf_job *job)
{
	mutex_unlock(&job->lock);
}

/* Wait for the last run.  Call this after the files have been removed. */
void jf_job_drain(struct jf_job *job)
{
	flush_work(&job->work);
}
