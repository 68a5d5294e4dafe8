// SPDX-License-Identifier: GPL-2.0
/*
 * Remember which tasks each per-task "perf record" is recording, so that their events can be found.
 *
 * The kernel gives the events that watch a task only those side-band records that the task itself
 * causes.  But the task also runs code that other tasks create, such as a tracer's BPF programs.
 * So registry/perf.c sends its records to the events of the tasks in this list too.
 */
#include <linux/pid_namespace.h>

#include "registry/followed.h"

#define MAX_RECORDINGS	32

/*
 * All PIDs are those of the initial namespace.  If a PID is reused, the new task's events are
 * visited too.  That is harmless, because records are written only to prepared events.
 */
struct recording {
	struct rcu_head rcu;
	pid_t recorder;		/* the task that owns the events */
	unsigned int nr_tasks;
	pid_t tasks[];		/* the tasks that the events watch */
};

static struct recording __rcu *recordings[MAX_RECORDINGS];
static DEFINE_MUTEX(recordings_mutex);

/* Call this under rcu_read_lock(). */
static const struct task_struct *task_of(pid_t pid)
{
	return pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);
}

/*
 * List the tasks that the current task's events on @cpu watch.  The caller holds
 * current->perf_event_mutex.  Returns NULL if there is no memory.
 */
static struct recording *describe_own_recording(int cpu)
{
	struct recording *recording;
	struct perf_event *event;
	size_t count = 0;

	jf_for_each_own_event(event)
		count += event->cpu == cpu;
	recording = kvzalloc(struct_size(recording, tasks, count), GFP_KERNEL);
	if (!recording)
		return NULL;
	recording->recorder = current->pid;
	jf_for_each_own_event(event)
		if (event->cpu == cpu && event->attr.mmap && event->hw.target)
			recording->tasks[recording->nr_tasks++] = event->hw.target->pid;
	return recording;
}

/* Is @slot empty, or does it hold a recording of the current task or of a task that has exited? */
static bool is_reusable(struct recording __rcu *const *slot)
{
	const struct recording *recording;
	bool reusable;

	rcu_read_lock();
	recording = rcu_dereference(*slot);
	reusable = !recording || recording->recorder == current->pid ||
		   !task_of(recording->recorder);
	rcu_read_unlock();
	return reusable;
}

/*
 * Add the recording whose events the current task owns.  @cpu is any CPU on which it has events.
 * Returns false if there is no memory, or if MAX_RECORDINGS other recorders are running.
 */
bool jf_follow_own_recording(int cpu)
{
	struct recording *recording = describe_own_recording(cpu), *old = recording;
	unsigned int i;

	if (!recording)
		return false;
	mutex_lock(&recordings_mutex);
	for (i = 0; i < MAX_RECORDINGS && old == recording; i++)
		if (is_reusable(&recordings[i]))
			old = rcu_replace_pointer(recordings[i], recording,
						  lockdep_is_held(&recordings_mutex));
	mutex_unlock(&recordings_mutex);
	if (old)
		kvfree_rcu(old, rcu);
	return old != recording;
}

/*
 * For each recording, call @visit for the current CPU's events of one recorded task.  Any task that
 * hasn't exited will do, because all the events of one recording and CPU share a ring buffer.
 */
void jf_each_followed_event(jf_perf_visitor_t visit, void *data)
{
	unsigned int i, j;

	rcu_read_lock();
	for (i = 0; i < MAX_RECORDINGS; i++) {
		const struct recording *recording = rcu_dereference(recordings[i]);

		if (!recording || !task_of(recording->recorder))
			continue;
		for (j = 0; j < recording->nr_tasks; j++) {
			const struct task_struct *task = task_of(recording->tasks[j]);

			if (task && jf_each_perf_event_of(task, visit, data))
				break;
		}
	}
	rcu_read_unlock();
}

/* Free the list, at module exit, when no other function of this file can run any more. */
void jf_forget_recordings(void)
{
	unsigned int i;

	for (i = 0; i < MAX_RECORDINGS; i++)
		kvfree(rcu_replace_pointer(recordings[i], NULL, true));
}
