// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs files "blockers" and "stacks".  "blockers" has a line for each thread that would hold
 * up a live patch now, with the reason.  "stacks" has such a line for every thread, followed by a
 * line for each frame of the stack walk that livepatch would make.
 */
#include <linux/kallsyms.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "compat/modules.h"
#include "debugfs/debugfs.h"

struct task_reader {
	struct jf_reader reader;	/* the cursor is a thread's id */
	bool examined;			/* do the fields below describe the cursor's thread? */
	unsigned int record;		/* 0 for the thread's line, and n + 1 for frame n */
	char comm[TASK_COMM_LEN];
	struct jf_examination found;
};

/*
 * Find the first thread whose id, in the reader's PID namespace, is at least @reader->cursor, and
 * set the cursor to that id.  Returns the thread with a reference, or NULL if there is none.
 */
static struct task_struct *get_task_at_cursor(struct jf_reader *reader)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (reader->cursor <= PID_MAX_LIMIT &&
	       (pid = find_ge_pid(reader->cursor, task_active_pid_ns(current)))) {
		reader->cursor = pid_vnr(pid);
		task = get_pid_task(pid, PIDTYPE_PID);
		if (task)
			break;
		reader->cursor++;
	}
	rcu_read_unlock();
	return task;
}

static void *start(struct seq_file *m, loff_t *pos)
{
	struct task_reader *at = m->private;
	struct task_struct *task;
	int err;

	if (!*pos)
		return SEQ_START_TOKEN;
	if (at->examined)
		return at;
	task = get_task_at_cursor(&at->reader);
	if (!task)
		return NULL;
	err = jf_examine_task(task, &at->found);
	strscpy(at->comm, task->comm, sizeof(at->comm));
	put_task_struct(task);
	if (err)
		return ERR_PTR(err);
	at->examined = true;
	at->record = 0;
	return at;
}

static void *next_thread_line(struct seq_file *m, void *item, loff_t *pos)
{
	struct task_reader *at = m->private;

	at->reader.cursor++;
	at->examined = false;
	cond_resched();
	++*pos;
	return start(m, pos);
}

static void *next_frame(struct seq_file *m, void *item, loff_t *pos)
{
	struct task_reader *at = m->private;

	if (item == SEQ_START_TOKEN || at->record == at->found.nr_frames)
		return next_thread_line(m, item, pos);
	at->record++;
	++*pos;
	return at;
}

/*
 * Write "NAME+OFFSET/SIZE" for @ip to @text, of KSYM_SYMBOL_LEN bytes, and return the name of the
 * symbol's module, which is also in @text.  Either is empty if there is none.
 */
static const char *look_up_symbol(unsigned long ip, char *text)
{
	char *module;

	/*
	 * If there is no symbol, sprint_symbol() prints the raw address, without a '+'.  Discard
	 * that, because this reader may not be allowed to see addresses.
	 */
	if (!ip || !sprint_symbol(text, ip) || !strchr(text, '+'))
		*text = '\0';
	module = strstr(text, " [");
	if (!module)
		return "";
	*module = '\0';
	module += strlen(" [");
	*strchrnul(module, ']') = '\0';
	return module;
}

static int show_task(struct seq_file *m, void *item)
{
	const struct task_reader *at = item;
	char text[KSYM_SYMBOL_LEN];

	if (item == SEQ_START_TOKEN) {
		seq_printf(m, "# %5s %-17s %-16s symbol comm\n", "pid", "reason", "frame");
		return 0;
	}
	seq_printf(m, "%7llu %-17s %016lx ", at->reader.cursor,
		   at->found.reason ? jf_blocked_names[at->found.reason] : "-",
		   at->found.ip & jf_address_mask(m, true));
	look_up_symbol(at->found.ip, text);
	jf_show_name(m, text, ' ');
	jf_show_name(m, at->comm, '\n');
	return 0;
}

static int show_blocker(struct seq_file *m, void *item)
{
	const struct task_reader *at = item;

	return item == SEQ_START_TOKEN || at->found.reason ? show_task(m, item) : SEQ_SKIP;
}

static int show_frame(struct seq_file *m, unsigned long ip)
{
	char text[KSYM_SYMBOL_LEN];
	int err = jf_livepatch_replaced_name(ip, text, KSYM_NAME_LEN);

	if (err)
		return err;
	seq_printf(m, "\t%016lx ", ip & jf_address_mask(m, true));
	jf_show_name(m, text, ' ');
	jf_show_name(m, look_up_symbol(ip, text), ' ');
	jf_show_name(m, text, '\n');
	return 0;
}

static int show_task_or_frame(struct seq_file *m, void *item)
{
	const struct task_reader *at = m->private;

	return at->record ? show_frame(m, at->found.frames[at->record - 1]) : show_task(m, item);
}

const struct jf_list jf_blockers_list = {
	.ops = { .start = start, .next = next_thread_line, .show = show_blocker },
	.reader_size = sizeof(struct task_reader),
};

const struct jf_list jf_stacks_list = {
	.ops = { .start = start, .next = next_frame, .show = show_task_or_frame },
	.reader_size = sizeof(struct task_reader),
};
