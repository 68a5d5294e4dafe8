// SPDX-License-Identifier: GPL-2.0
/*
 * Correct the stacks that dump_backtrace() prints to the kernel log, as in an oops or a warning.
 * At the entry of that function we first walk the stack silently.  Only if the kernel's walk would
 * miss a frame do we redirect the call, and print the stack ourselves in the kernel's format.
 */
#include "hook/hook.h"
#include "unwinder.h"
#include "watch/watch.h"

struct dump {
	struct jf_walk walk;
	bool lacks_frame;
	const char *level;
	const char *start;	/* the first frame's suffix; NULL once that is used */
	bool from_caller;	/* omit frame 0, our own: the kernel starts at its caller */
	unsigned int number;	/* the index of the next frame, from 0 */
	unsigned long record;	/* the frame record that holds the next frame's address */
};

/* The silent walk's callback: stop at the first frame that the kernel's walk lacks. */
static bool look_for_inserted(struct jf_walk *walk, unsigned long ip)
{
	struct dump *dump = container_of(walk, struct dump, walk);

	dump->lacks_frame = walk->source == JF_INSERTED || walk->source == JF_CORRECTED;
	return !dump->lacks_frame;
}

static bool consume_quietly(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, look_for_inserted);
}

/*
 * Return the suffix that a kernel with JF_DUMPS_SHOW_SOURCES prints after the current frame: (C) or
 * (T) for the first frame of the current task or of another task, (P) for the pc in an exception's
 * pt_regs, and (F) or (K) for a return address that the graph tracer or a kretprobe had replaced.
 * arch_stack_walk() doesn't report the last two, so we follow the frame records in dump->record,
 * and look at the raw return address.
 */
static const char *mark_of(struct dump *dump)
{
	const struct jf_walk *walk = &dump->walk;
	const char *start = dump->start;
	unsigned long lr = 0;

	dump->start = NULL;
	if (start || (walk->source != JF_FROM_RECORD && walk->source != JF_CORRECTED)) {
		dump->record = walk->record;
		return walk->source == JF_FROM_REGS ? " (P)" : start ?: "";
	}
	if (!jf_walk_read(walk, dump->record + offsetof(struct jf_record, lr), &lr) ||
	    !jf_walk_read(walk, dump->record, &dump->record))
		return "";
	lr = jf_strip_pac(lr);
	if (jf_is_graph_hook(lr))
		return " (F)";
	return jf_is_kretprobe_hook(lr) ? " (K)" : "";
}

static bool print_frame(struct jf_walk *walk, unsigned long ip)
{
	struct dump *dump = container_of(walk, struct dump, walk);
	const char *mark = JF_DUMPS_SHOW_SOURCES ? mark_of(dump) : "";
	const unsigned int number = dump->number++;

	if (dump->from_caller && number == 1)
		mark = " (C)";
	if (number || !dump->from_caller)
		_printk("%s %pSb%s\n", dump->level, (void *)ip, mark);
	return true;
}

static bool consume_and_print(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, print_frame);
}

/* The replacement for dump_backtrace(). */
static void jf_dump_backtrace(struct pt_regs *regs, struct task_struct *task, const char *level)
{
	struct dump dump = { .walk = { .store = print_frame, .feature = JF_DUMPS } };

	task = task ?: current;
	if (!try_get_task_stack(task))
		return;
	dump.level = level;
	dump.from_caller = JF_DUMPS_SHOW_SOURCES && !regs && task == current;
	dump.start = task == current ? " (C)" : " (T)";
	_printk("%sCall trace:\n", level);
	jf_walk(&dump.walk, consume_and_print, task, regs);
	jf_put_task_stack(task);
}

/* The ftrace handler at the entry of dump_backtrace(regs, task, level). */
static void on_dump(struct ftrace_regs *call)
{
	struct dump dump = { .walk = { .store = look_for_inserted, .feature = JF_DUMPS } };
	struct task_struct *task = (struct task_struct *)jf_arg(call, 1) ?: current;
	struct pt_regs *regs = (void *)jf_arg(call, 0);

	if (jf_is_redirection_test(JF_SITE_DUMP, call) || (regs && user_mode(regs)) ||
	    !try_get_task_stack(task))
		return;
	jf_walk(&dump.walk, consume_quietly, task, regs);
	jf_put_task_stack(task);
	/*
	 * If somebody traces inside dump_backtrace(), replacing it would lose their events, and
	 * running both versions would print the stack twice.  So then do without the missing frame.
	 */
	if ((dump.lacks_frame || dump.walk.false_frames.dropped) &&
	    !jf_skipped_function_in_use(JF_DUMPS))
		jf_redirect(call, jf_dump_backtrace);
}

void jf_dumps_watch(void)
{
	jf_sites_watch(JF_SITE_DUMP, on_dump);
}
