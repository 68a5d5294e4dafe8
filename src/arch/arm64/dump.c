// SPDX-License-Identifier: GPL-2.0
/*
 * Correct the stacks that dump_backtrace() prints to the kernel log, as in an oops or a warning.
 * At the entry of that function we first walk the stack silently.  If the kernel's walk would miss
 * a frame, undo a return hook wrongly, or show the false frame of a struct_ops trampoline, we
 * redirect the call and print the stack ourselves in the kernel's format.
 */
#include "decode.h"
#include "hook/hook.h"
#include "unwinder.h"
#include "watch/watch.h"

struct dump {
	struct jf_walk walk;
	bool lacks_frame;
	const char *level;
	const char *start;	/* the first frame's suffix; NULL once that is used */
	bool from_caller;	/* omit frame 0, our own: the kernel starts at its caller */
	bool for_show_stack;	/* frame 0 is jf_show_stack(): print show_stack() after it */
	unsigned int number;	/* the index of the next frame, from 0 */
	unsigned long record;	/* the frame record that holds the next frame's address */
};

/* The address at which the kernel's show_stack() appears in a dump. */
static unsigned long in_show_stack __ro_after_init;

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

	if (dump->from_caller && !dump->for_show_stack && number == 1)
		mark = " (C)";
	if (number || !dump->from_caller)
		_printk("%s %pSb%s\n", dump->level, (void *)ip, mark);
	if (!number && dump->for_show_stack)
		_printk("%s %pSb%s\n", dump->level, (void *)in_show_stack,
			dump->from_caller ? " (C)" : "");
	return true;
}

static bool consume_and_print(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, print_frame);
}

static __always_inline void print_dump(struct pt_regs *regs, struct task_struct *task,
				       const char *level, bool for_show_stack)
{
	struct dump dump = { .walk = { .store = print_frame, .feature = JF_DUMPS } };

	task = task ?: current;
	if (!try_get_task_stack(task))
		return;
	dump.level = level;
	dump.for_show_stack = for_show_stack && task == current;
	dump.from_caller = JF_DUMPS_SHOW_SOURCES && !regs && task == current;
	dump.start = task == current ? " (C)" : " (T)";
	_printk("%sCall trace:\n", level);
	jf_walk(&dump.walk, consume_and_print, task, regs);
	jf_put_task_stack(task);
}

/* The replacement for dump_backtrace(). */
static void jf_dump_backtrace(struct pt_regs *regs, struct task_struct *task, const char *level)
{
	print_dump(regs, task, level, false);
}

/* The replacement for show_stack(). */
static void jf_show_stack(struct task_struct *task, unsigned long *sp, const char *level)
{
	print_dump(NULL, task, level, true);
}

/* Should jitframe print the dump of @task, from @regs if not NULL, in place of the kernel? */
static __always_inline bool should_replace(struct task_struct *task, struct pt_regs *regs)
{
	struct dump dump = { .walk = { .store = look_for_inserted, .feature = JF_DUMPS } };

	task = task ?: current;
	if ((regs && user_mode(regs)) || !try_get_task_stack(task))
		return false;
	jf_walk(&dump.walk, consume_quietly, task, regs);
	jf_put_task_stack(task);
	/*
	 * A tracer of a function that our version skips would lose events, and running both
	 * versions would print the stack twice.  So if there is such a tracer, let the kernel print
	 * its uncorrected stack.
	 */
	return (dump.lacks_frame || dump.walk.false_frames.dropped) &&
	       !jf_skipped_function_in_use(JF_DUMPS);
}

/* The ftrace handler at the entry of dump_backtrace(regs, task, level). */
static void on_dump(struct ftrace_regs *call)
{
	if (!jf_is_redirection_test(JF_SITE_DUMP, call) &&
	    should_replace((void *)jf_arg(call, 1), (void *)jf_arg(call, 0)))
		jf_redirect(call, jf_dump_backtrace);
}

/* The ftrace handler at the entry of show_stack(task, sp, level). */
static void on_show_stack(struct ftrace_regs *call)
{
	if (should_replace((void *)jf_arg(call, 0), NULL))
		jf_redirect(call, jf_show_stack);
}

/*
 * show_stack() and dump_backtrace() are in one source file, so the compiler may have inlined the
 * start of dump_backtrace() into show_stack(), and dump_stack() then bypasses our site.  Return
 * true if the first call that show_stack() makes does go through that site.  Store the address
 * after that call in *@after.
 */
static bool show_stack_calls_site(unsigned long *after)
{
	const unsigned long site = jf_site_address(JF_SITE_DUMP);
	unsigned long ip = jf_site_address(JF_SITE_SHOW_STACK);
	struct jf_op op;

	do {
		ip += JF_INSN_SIZE;
		jf_decode(*(const u32 *)ip, &op);
	} while (op.flow == JF_NEXT);
	*after = ip + JF_INSN_SIZE;
	return op.flow == JF_CALL && site - (ip + op.value) <= 2 * JF_INSN_SIZE;
}

void jf_dumps_watch(void)
{
	jf_sites_watch(JF_SITE_DUMP, on_dump);
	if (jf_has(JF_DUMPS) && !show_stack_calls_site(&in_show_stack))
		jf_sites_watch(JF_SITE_SHOW_STACK, on_show_stack);
}
