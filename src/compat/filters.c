// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/fdtable.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/unistd.h>
#include <net/sock.h>
#include <arch/compat.h>

#include "compat/imports.h"
#include "compat/bpf.h"

/* A site at each user of classic filters would cost more than the system call's number does. */
enum jf_use jf_use_of_new_filter(const struct bpf_prog *prog)
{
	if ((current->flags & (PF_KTHREAD | PF_IO_WORKER)) || in_compat_syscall())
		return JF_USE_UNKNOWN;
	switch (jf_current_syscall()) {
	case __NR_seccomp:
	case __NR_prctl:
		return JF_USE_SECCOMP;
	case __NR_setsockopt:
		/* iptables's and fanout's filters come this way too, but keep no original. */
		return prog->orig_prog ? JF_USE_SOCKET : JF_USE_UNKNOWN;
	}
	return JF_USE_UNKNOWN;
}

enum { PREV, PROG, NR_SECCOMP_FIELDS };

struct search {
	jf_filter_visitor_t visit;
	struct task_struct *task;
	struct jf_field seccomp[NR_SECCOMP_FIELDS];
};

#ifdef CONFIG_SECCOMP_FILTER
/* A task drops its filters under siglock, or after it has given up its sighand. */
static void visit_seccomp(const struct search *search)
{
	struct sighand_struct *sighand = rcu_dereference(search->task->sighand);
	const void *filter = NULL;

	if (!sighand || !READ_ONCE(search->task->seccomp.filter))
		return;
	spin_lock_irq(&sighand->siglock);
	if (sighand == rcu_access_pointer(search->task->sighand))
		filter = search->task->seccomp.filter;
	while (filter && search->visit(*(void *const *)(filter + search->seccomp[PROG].offset),
				       search->task, JF_USE_SECCOMP))
		filter = *(void *const *)(filter + search->seccomp[PREV].offset);
	spin_unlock_irq(&sighand->siglock);
}
#else
static void visit_seccomp(const struct search *search)
{
}
#endif

static int visit_file(const void *data, struct file *file, unsigned int fd)
{
	const struct socket *socket = IS_ENABLED(CONFIG_NET) ? sock_from_file(file) : NULL;
	const struct sock *sock = socket ? READ_ONCE(socket->sk) : NULL;
	const struct sk_filter *filter = sock ? rcu_dereference(sock->sk_filter) : NULL;
	const struct search *search = data;

	if (filter && bpf_prog_was_classic(filter->prog))
		search->visit(filter->prog, search->task, JF_USE_SOCKET);
	return 0;
}

/* Leave RCU for a moment.  Returns whether the walk over the tasks can go on. */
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

/* From the oldest process on.  If one exits at the wrong moment, the rest are left out. */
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
		/* With lockdep, for_each_thread() needs tasklist_lock, which isn't exported. */
		list_for_each_entry_rcu(search.task, &process->signal->thread_head, thread_node) {
			if (has_seccomp)
				visit_seccomp(&search);
			if (search.task == process) {
				task_lock(process);
				iterate_fd(process->files, 0, visit_file, &search);
				task_unlock(process);
			}
			if (need_resched() && !yield_at(process, search.task))
				goto out;
		}
	}
out:
	rcu_read_unlock();
}
