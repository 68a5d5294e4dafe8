// SPDX-License-Identifier: GPL-2.0
/*
 * Find out which task has a classic BPF filter, and whether it is a seccomp filter or a socket
 * filter.  The kernel records neither in struct bpf_prog.
 */
#include <linux/compat.h>
#include <linux/fdtable.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/unistd.h>
#include <net/sock.h>
#include <arch/compat.h>

#include "compat/imports.h"
#include "compat/bpf.h"

/*
 * The current task has just had the classic filter @prog compiled.  Return what the filter is for,
 * judging by the system call that the task is in.  That is cheaper than tracing every kernel
 * function that installs classic filters.
 */
enum jf_use jf_use_of_new_filter(const struct bpf_prog *prog)
{
	if ((current->flags & (PF_KTHREAD | PF_IO_WORKER)) || in_compat_syscall())
		return JF_USE_UNKNOWN;
	switch (jf_current_syscall()) {
	case __NR_seccomp:
	case __NR_prctl:
		return JF_USE_SECCOMP;
	case __NR_setsockopt:
		/*
		 * setsockopt() also installs filters for iptables and for packet fanout.  Unlike a
		 * socket filter, those keep no copy of their original instructions.
		 */
		return prog->orig_prog ? JF_USE_SOCKET : JF_USE_UNKNOWN;
	}
	return JF_USE_UNKNOWN;
}

enum { PREV, PROG, NR_SECCOMP_FIELDS };

struct search {
	jf_filter_visitor_t visit;
	struct task_struct *task;
	const void *newest;	/* the newest seccomp filter of the last thread that had any */
	struct jf_field seccomp[NR_SECCOMP_FIELDS];
};

#ifdef CONFIG_SECCOMP_FILTER
/*
 * Call @search->visit for the seccomp filters of @search->task, newest first.  The caller holds
 * rcu_read_lock().
 *
 * Depending on the kernel, an exiting task releases its filters either under siglock, or after it
 * has cleared task->sighand.  So the filters can't be freed while siglock is held and task->sighand
 * is unchanged.
 */
static void visit_seccomp(struct search *search)
{
	struct sighand_struct *sighand = rcu_dereference(search->task->sighand);
	const void *filter = NULL;

	if (!sighand || !READ_ONCE(search->task->seccomp.filter))
		return;
	spin_lock_irq(&sighand->siglock);
	if (sighand == rcu_access_pointer(search->task->sighand))
		filter = search->task->seccomp.filter;
	/* The threads of a process, and its children, usually have the very same filters. */
	if (filter == search->newest)
		filter = NULL;
	search->newest = filter ?: search->newest;
	while (filter && search->visit(*(void *const *)(filter + search->seccomp[PROG].offset),
				       search->task, JF_USE_SECCOMP))
		filter = *(void *const *)(filter + search->seccomp[PREV].offset);
	spin_unlock_irq(&sighand->siglock);
}
#else
static void visit_seccomp(struct search *search)
{
}
#endif

/*
 * An iterate_fd() callback: if @file is a socket with a classic filter, visit that filter.  Returns
 * 0 to go on.  If the current task should reschedule, returns the next descriptor to look at, which
 * stops iterate_fd().
 */
static int visit_file(const void *data, struct file *file, unsigned int fd)
{
	const struct socket *socket = IS_ENABLED(CONFIG_NET) ? sock_from_file(file) : NULL;
	const struct sock *sock = socket ? READ_ONCE(socket->sk) : NULL;
	const struct sk_filter *filter = sock ? rcu_dereference(sock->sk_filter) : NULL;
	const struct search *search = data;

	if (filter && bpf_prog_was_classic(filter->prog))
		search->visit(filter->prog, search->task, JF_USE_SOCKET);
	return need_resched() ? fd + 1 : 0;
}

/*
 * Drop the RCU read lock, reschedule, and take the lock again, in the middle of a loop over all
 * threads that has reached @task of @process.  Returns false if either of them has left the task
 * lists meanwhile, in which case the loop can't continue.
 */
static bool yield_at(struct task_struct *process, struct task_struct *task)
{
	bool listed;

	get_task_struct(process);
	get_task_struct(task);
	rcu_read_unlock();
	cond_resched();
	rcu_read_lock();
	listed = pid_alive(process) && pid_alive(task);
	put_task_struct(task);
	put_task_struct(process);
	return listed;
}

/*
 * Call @search->visit for the filters on the sockets that @search->task has open.  A process may
 * have a million descriptors, so reschedule between them when needed.  The caller holds
 * rcu_read_lock().  Returns false if the process has left the task list meanwhile.
 */
static bool visit_files(const struct search *search)
{
	struct task_struct *process = search->task;
	unsigned int next_fd = 0;

	do {
		task_lock(process);
		next_fd = iterate_fd(process->files, next_fd, visit_file, search);
		task_unlock(process);
	} while (next_fd && yield_at(process, process));
	return !next_fd;
}

/*
 * Call @visit for the seccomp filters of every thread, and for the classic filters on the sockets
 * that each process has open.  The oldest process comes first.  If the task that is being examined
 * exits while this function reschedules, the remaining tasks are not visited.  May sleep.
 */
void jf_each_held_filter(jf_filter_visitor_t visit)
{
	struct search search = {
		.visit = visit,
		.seccomp = { [PREV] = { "prev", BTF_KIND_PTR }, [PROG] = { "prog", BTF_KIND_PTR } },
	};
	bool has_seccomp = jf_find_fields("seccomp_filter", search.seccomp, NR_SECCOMP_FIELDS);
	struct task_struct *process;

	rcu_read_lock();
	for_each_process(process) {
		/*
		 * This is for_each_thread(), open-coded.  With lockdep, that macro refers to
		 * tasklist_lock, which isn't exported to modules.
		 */
		list_for_each_entry_rcu(search.task, &process->signal->thread_head, thread_node) {
			if (has_seccomp)
				visit_seccomp(&search);
			if (search.task == process && !visit_files(&search))
				goto out;
			if (need_resched() && !yield_at(process, search.task))
				goto out;
		}
	}
out:
	rcu_read_unlock();
}
