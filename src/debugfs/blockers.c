// SPDX-License-Identifier: GPL-2.0
/* The blockers file.  The position is a thread's id. */
#include <linux/kallsyms.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "debugfs/examine.h"
#include "debugfs/lists.h"

static void *start(struct seq_file *m, loff_t *pos)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	if (!*pos)
		return SEQ_START_TOKEN;
	rcu_read_lock();
	while (*pos <= PID_MAX_LIMIT && (pid = find_ge_pid(*pos, task_active_pid_ns(current)))) {
		*pos = pid_vnr(pid);
		task = get_pid_task(pid, PIDTYPE_PID);
		if (task)
			break;
		++*pos;
	}
	rcu_read_unlock();
	return task;
}

static void stop(struct seq_file *m, void *item)
{
	if (item && item != SEQ_START_TOKEN)
		put_task_struct(item);
}

static void *next(struct seq_file *m, void *item, loff_t *pos)
{
	stop(m, item);
	cond_resched();
	++*pos;
	return start(m, pos);
}

static int show(struct seq_file *m, void *item)
{
	char text[KSYM_SYMBOL_LEN] = "";
	struct task_struct *task = item;
	struct jf_blocker blocker;

	if (item == SEQ_START_TOKEN) {
		seq_printf(m, "# %5s %-17s %-16s symbol comm\n", "pid", "reason", "frame");
		return 0;
	}
	jf_examine_task(task, &blocker);
	if (!blocker.reason)
		return SEQ_SKIP;

	seq_printf(m, "%7d %-17s %016lx ", task_pid_vnr(task), jf_blocked_names[blocker.reason],
		   blocker.ip & jf_address_mask(m, true));
	/* With no symbol this would be the address, which may have to stay hidden. */
	if (blocker.ip)
		sprint_symbol(text, blocker.ip);
	*strchrnul(text, ' ') = '\0';
	jf_show_name(m, strchr(text, '+') ? text : "", ' ');
	strscpy(text, task->comm, TASK_COMM_LEN);
	jf_show_name(m, text, '\n');
	return 0;
}

const struct seq_operations jf_blockers_ops = {
	.start = start,
	.next = next,
	.stop = stop,
	.show = show,
};
