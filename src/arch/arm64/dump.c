// SPDX-License-Identifier: GPL-2.0
/* The stacks in the kernel's log.  We print only those that lack a frame, and in the same form. */
#include "hook/hook.h"
#include "step.h"
#include "unwinder.h"
#include "watch/watch.h"

struct dump {
	struct jf_walk walk;
	bool lacks_frame;
	const char *level;
	const char *start;	/* the mark for the first frame, until that is printed */
	bool from_caller;	/* the kernel would leave the function's own frame out */
	unsigned int number;	/* of the next frame */
	unsigned long record;	/* which the next frame is from */
};

static bool look_for_inserted(struct jf_walk *walk, unsigned long ip)
{
	container_of(walk, struct dump, walk)->lacks_frame = walk->source == JF_INSERTED;
	return walk->source != JF_INSERTED;
}

static bool consume_quietly(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, look_for_inserted);
}

/* The kernel's letters for the start, for an exception's pc, and for a hook that it has undone. */
static const char *mark_of(struct dump *dump)
{
	const struct jf_walk *walk = &dump->walk;
	const char *start = dump->start;
	unsigned long lr = 0;

	dump->start = NULL;
	if (start || walk->source != JF_FROM_RECORD) {
		dump->record = walk->record;
		return walk->source == JF_FROM_REGS ? " (P)" : start ?: "";
	}
	if (!jf_walk_read(walk, dump->record + offsetof(struct jf_record, lr), &lr) ||
	    !jf_walk_read(walk, dump->record, &dump->record))
		return "";
	lr = ptrauth_strip_kernel_insn_pac(lr);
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
	/* Somebody else's events in the kernel's function matter more than our extra frame. */
	if (dump.lacks_frame && !jf_skipped_function_in_use(JF_DUMPS))
		jf_redirect(call, jf_dump_backtrace);
}

void jf_dumps_watch(void)
{
	jf_sites_watch(JF_SITE_DUMP, on_dump);
}
