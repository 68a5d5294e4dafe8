// SPDX-License-Identifier: GPL-2.0
/*
 * jf_target.ko sets up situations for the tests to unwind: tracers, kprobes, sleeping tasks and
 * held locks.  A test writes a command to /dev/jf_target; run() lists the commands, and the
 * comments here quote their names, such as "wake".  Reading the device gives the stack trace that
 * was last recorded.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/ftrace.h>
#include <linux/kthread.h>
#include <linux/magic.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <jitframe/jitframe.h>

#include "corrupt.h"
#include "lookup.h"
#include "reliable.h"
#include "target.h"
#include "target_walks.h"

DEFINE_LOOKUP();
IMPORT(jitframe_unregister_range);

static DECLARE_COMPLETION(wakeup);
static struct task_struct *parked;

static struct ftrace_ops tracer;
static bool tracing;
static struct kprobe probe;
static struct mutex *text_lock;

static pid_t catch_pid;
static unsigned long trace[JFT_MAX_TRACE];
static unsigned int trace_length;
static bool trace_reliable;

/*
 * Sleep until the command "wake".  Hardly anything else in the kernel calls
 * wait_for_completion_killable_timeout(), so tests can trace that function without affecting other
 * tasks.
 */
void jft_sleep(void)
{
	wait_for_completion_killable_timeout(&wakeup, MAX_SCHEDULE_TIMEOUT);
	barrier();
}
EXPORT_SYMBOL_GPL(jft_sleep);

/* jft_outer() and jft_unrelated() exist for the test live patches to replace. */
noinline int jft_outer(void)
{
	wait_for_completion_killable_timeout(&wakeup, MAX_SCHEDULE_TIMEOUT);
	return 0;
}
EXPORT_SYMBOL_GPL(jft_outer);

noinline int jft_unrelated(void)
{
	return task_pid_nr(current);
}
EXPORT_SYMBOL_GPL(jft_unrelated);

static int park(void *unused)
{
	jft_sleep();
	while (!kthread_should_stop())
		msleep(20);
	return 0;
}

static void wake(void)
{
	complete(&wakeup);
	if (parked)
		kthread_stop(parked);
	parked = NULL;
}

static noinline void catch_trace(void)
{
	if (current->pid != catch_pid)
		return;
	trace_reliable = save_reliable_trace(trace, JFT_MAX_TRACE) >= 0;
	trace_length = stack_trace_save(trace, JFT_MAX_TRACE, 1);
	barrier();
}

static void jft_on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *regs)
{
	catch_trace();
	barrier();
}

/*
 * Cause an oops if the current task has written "catch".  task_pid_vnr() is a real call, which
 * makes the compiler set up the enclosing function's frame record before the faulting store.
 */
static __always_inline void oops(void)
{
	if (task_pid_vnr(current) == catch_pid)
		WRITE_ONCE(*(int *)ZERO_SIZE_PTR, 0);
}

static void jft_oops(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *regs)
{
	oops();
}

static long jft_sleep_instead(void)
{
	jft_sleep();
	return 0;
}

/*
 * An ftrace handler that makes the traced function sleep until "wake" and return 0, instead of
 * doing its work.  Attach it only to a function that may sleep.
 */
static void jft_redirect_to_sleep(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				  struct ftrace_regs *regs)
{
	if (current->pid == catch_pid)
		redirect_call(regs, jft_sleep_instead);
}

static const struct module *jitframe;
static unsigned long drop_addr, drop_caller;

/*
 * An ftrace handler for a function whose first argument is an address.  The first time that the
 * argument equals drop_addr, unregister jitframe's region at that address.  If drop_caller is set,
 * ignore calls that don't come from the first 256 bytes of the function at drop_caller.
 */
static void jft_drop_region(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			    struct ftrace_regs *regs)
{
	const unsigned long addr = READ_ONCE(drop_addr);

	if (drop_caller && parent_ip - drop_caller > 256)
		return;
	if (addr && first_argument(regs) == addr && xchg(&drop_addr, 0))
		CALL(jitframe_unregister_range)(jitframe, addr, 1);
}

static int set_drop_addr(unsigned long addr)
{
	jitframe = lookup("jitframe:__this_module");
	if (!jitframe || !BIND(jitframe_unregister_range))
		return -ENOENT;
	WRITE_ONCE(drop_addr, addr);
	return 0;
}

static int jft_oops_in_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	oops();
	return 0;
}

static void jft_after_kprobe(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
	catch_trace();
	barrier();
}

static int jft_on_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	catch_trace();
	return 0;
}

static int jft_dump_stack(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (current->pid == catch_pid)
		dump_stack();
	return 0;
}

static void untrace(void)
{
	if (tracing) {
		unregister_ftrace_function(&tracer);
		ftrace_free_filter(&tracer);
	}
	tracing = false;
	if (probe.addr)
		unregister_kprobe(&probe);
	probe.addr = NULL;
}

static int start_ftrace(const char *function, ftrace_func_t handler, unsigned long flags)
{
	int err;

	untrace();
	tracer = (struct ftrace_ops){ .func = handler, .flags = flags };
	err = add_to_filter(&tracer, function) ?: register_ftrace_function(&tracer);
	if (err)
		ftrace_free_filter(&tracer);
	tracing = !err;
	return err;
}

static int start_kprobe(unsigned long addr, kprobe_pre_handler_t pre, kprobe_post_handler_t post)
{
	int err;

	untrace();
	probe = (struct kprobe){ .addr = (void *)addr, .pre_handler = pre, .post_handler = post };
	err = register_kprobe(&probe);
	if (err)
		probe.addr = NULL;
	return err;
}

static void untrace_function(struct work_struct *work)
{
	untrace();
}

static DECLARE_WORK(untrace_work, untrace_function);

/*
 * The thread for "half-untrace".  unregister_ftrace_function() first unlinks the ftrace_ops from
 * ftrace's list, and then takes text_mutex to patch out the call of its trampoline.  Hold
 * text_mutex until "wake", so that the trampoline is still being called while its ftrace_ops is off
 * the list.
 */
static int hold_teardown(void *unused)
{
	mutex_lock(text_lock);
	queue_work(system_long_wq, &untrace_work);
	wait_for_completion(&wakeup);
	mutex_unlock(text_lock);
	flush_work(&untrace_work);
	while (!kthread_should_stop())
		msleep(20);
	return 0;
}

static int spawn(int (*function)(void *))
{
	struct task_struct *thread;

	if (parked)
		return -EBUSY;
	reinit_completion(&wakeup);
	thread = kthread_run(function, NULL, "jf_parked");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	parked = thread;
	return 0;
}

/*
 * The command "unfilter OPS FUNCTION...": remove all the named functions, in one call, from the
 * filter of the ftrace_ops at the hexadecimal address OPS, which belongs to another module.
 */
static int unfilter(char *arg)
{
	unsigned long ops, functions[8];
	unsigned int count = 0;

	if (kstrtoul(strsep(&arg, " "), 16, &ops) || !arg)
		return -EINVAL;
	while (arg && count < ARRAY_SIZE(functions))
		functions[count++] = (unsigned long)lookup(strsep(&arg, " "));
	return arg ? -E2BIG : ftrace_set_filter_ips((void *)ops, functions, count, 1, 0);
}

/*
 * The command "skip-symbols FD COUNT": make FD, a newly opened /proc/kallsyms, skip its first COUNT
 * lines.  This sets the seq_file's index directly, because lseek() would be slow: it formats every
 * line that it passes.
 */
static int skip_symbols(const char *arg)
{
	unsigned int fd, count;
	struct seq_file *m;
	struct file *file;
	bool right;

	file = sscanf(arg, "%u %u", &fd, &count) == 2 ? fget(fd) : NULL;
	if (!file)
		return -EBADF;
	right = file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC && !file->f_pos &&
		!strcmp(file->f_path.dentry->d_name.name, "kallsyms");
	if (right) {
		m = file->private_data;
		m->index = count;
		/* seq_read() resets the index when it is called at offset 0. */
		m->read_pos = 1;
		file->f_pos = 1;
	}
	fput(file);
	return right ? 0 : -EINVAL;
}

/*
 * Register or unregister a dozen ftrace_ops on a function that is never called.  Each gets an
 * ftrace trampoline, which takes one page of the address range for modules.
 */
static int use_idle_tracers(bool on)
{
	static struct ftrace_ops idle[12];
	struct ftrace_ops *ops;
	int err = 0;

	for (ops = idle; ops < idle + ARRAY_SIZE(idle) && !err; ops++) {
		if (on && !ops->func) {
			*ops = (struct ftrace_ops){ .func = jft_on_ftrace };
			err = add_to_filter(ops, "kernel_halt") ?: register_ftrace_function(ops);
		} else if (!on && ops->func) {
			unregister_ftrace_function(ops);
			ftrace_free_filter(ops);
			ops->func = NULL;
		}
	}
	return err;
}

/*
 * Call, through a pointer, a function that has no landing pad (ENDBR or BTI), to prove that the CPU
 * traps such a call.  Use this only where IBT or BTI is enforced: the argument suits x86's
 * JFT_HAS_NO_LANDING_PAD but not arm64's, so the call must not go through.
 */
static noinline __nocfi int call_indirectly(void)
{
	unsigned long (*function)(const char *name) = lookup(JFT_HAS_NO_LANDING_PAD);

	return function("_text") ? 0 : -ENOENT;
}

#define AWAIT(condition)				\
({							\
	unsigned long limit = jiffies + 30 * HZ;	\
							\
	while (!(condition) && time_before(jiffies, limit))	\
		msleep(20);				\
	time_before(jiffies, limit) ? 0 : -ETIMEDOUT;	\
})

/* Hold one of the kernel's mutexes until "wake", or until the caller is killed. */
static noinline int jft_hold(struct mutex *mutex)
{
	mutex_lock(mutex);
	jft_sleep();
	mutex_unlock(mutex);
	return 0;
}

/*
 * Sleep while this function's frame record has a misaligned link to its caller's record.  That
 * ends any walk by frame pointers.
 */
static noinline int jft_sleep_over_bad_record(void)
{
	unsigned long *const link = __builtin_frame_address(0);

	WRITE_ONCE(*link, *link + 1);
	jft_sleep();
	WRITE_ONCE(*link, *link - 1);
	return 0;
}

static noinline int run(char *command, char *arg)
{
	unsigned long addr;
	int length;

	if (!strcmp(command, "park"))
		return spawn(park) ?: AWAIT(swait_active(&wakeup.wait));
	if (!strcmp(command, "sleep"))
		return jft_outer();
	if (IS_ENABLED(CONFIG_ARM64) && !strcmp(command, "sleep-over-bad-record"))
		return jft_sleep_over_bad_record();
	if (!strcmp(command, "half-untrace"))
		return spawn(hold_teardown) ?:
		       AWAIT(!(READ_ONCE(tracer.flags) & FTRACE_OPS_FL_ENABLED));
	if (!strcmp(command, "wake")) {
		wake();
		return 0;
	}
	if (!strcmp(command, "untrace")) {
		untrace();
		return 0;
	}
	if (!strcmp(command, "call-indirectly"))
		return call_indirectly();
	if (!strcmp(command, "warn-in-leaf") || !strcmp(command, "bug-in-leaf"))
		return jft_trap_in_leaf(*command == 'b');
	if (!strcmp(command, "catch")) {
		catch_pid = current->pid;
		trace_length = 0;
		return 0;
	}
	if (!arg)
		return -EINVAL;
	if (!strcmp(command, "ftrace"))
		return start_ftrace(arg, jft_on_ftrace, 0);
	if (!strcmp(command, "ftrace-regs"))
		return start_ftrace(arg, jft_on_ftrace, FTRACE_OPS_FL_SAVE_REGS);
	if (!strcmp(command, "ftrace-oops"))
		return start_ftrace(arg, jft_oops, 0);
	if (!strcmp(command, "ftrace-sleep"))
		return start_ftrace(arg, jft_redirect_to_sleep, JFT_REDIRECTS);
	if (!strcmp(command, "ftrace-drop"))
		return start_ftrace(arg, jft_drop_region, 0);
	if (!strcmp(command, "idle-tracers"))
		return use_idle_tracers(!strcmp(arg, "on"));
	if (!strcmp(command, "unfilter"))
		return unfilter(arg);
	if (!strcmp(command, "skip-symbols"))
		return skip_symbols(arg);

	if (kstrtoul(arg, 16, &addr))
		return -EINVAL;
	if (!strcmp(command, "kprobe"))
		return start_kprobe(addr, jft_on_kprobe, NULL);
	if (!strcmp(command, "kprobe-dump"))
		return start_kprobe(addr, jft_dump_stack, NULL);
	if (!strcmp(command, "kprobe-oops"))
		return start_kprobe(addr, jft_oops_in_kprobe, NULL);
	if (!strcmp(command, "kprobe-post"))
		return start_kprobe(addr, NULL, jft_after_kprobe);
	if (!strcmp(command, "hold"))
		return jft_hold((struct mutex *)addr);
	if (!strcmp(command, "corrupt"))
		return jft_walk_corrupt_stacks(addr);
	if (!strcmp(command, "await-jump"))
		return AWAIT(READ_ONCE(*(u8 *)addr) == 0xe9);
	if (!strcmp(command, "drop-at"))
		return set_drop_addr(addr);
	if (!strcmp(command, "drop-caller")) {
		drop_caller = addr;
		return 0;
	}
	if (!strcmp(command, "name")) {
		*trace = addr;
		trace_length = 1;
		return 0;
	}
	length = jft_walk(command, addr, trace);
	trace_length = max(length, 0);
	return min(length, 0);
}

static ssize_t target_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char line[256] = "", *command, *arg;

	if (size >= sizeof(line) || copy_from_user(line, text, size))
		return -EINVAL;
	arg = strim(line);
	command = strsep(&arg, " ");
	return run(command, arg) ?: size;
}

static int target_show(struct seq_file *m, void *unused)
{
	unsigned int i;

	for (i = 0; i < trace_length; i++)
		seq_printf(m, "%pS\n", (void *)trace[i]);
	seq_puts(m, trace_reliable ? "(reliable)\n" : "(unreliable)\n");
	return 0;
}

static int target_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return single_open(file, target_show, NULL);
}

static const struct file_operations target_fops = {
	.owner = THIS_MODULE,
	.open = target_open,
	.read = seq_read,
	.write = target_write,
	.release = single_release,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &target_fops,
};

static int __init target_init(void)
{
	text_lock = lookup("text_mutex");
	if (!text_lock || !bind_reliable_trace())
		return -ENOENT;
	return misc_register(&device);
}

static void __exit target_exit(void)
{
	misc_deregister(&device);
	wake();
	untrace();
	use_idle_tracers(false);
}

module_init(target_init);
module_exit(target_exit);
MODULE_DESCRIPTION("Tracers and sleepers for jitframe's tests");
MODULE_LICENSE("GPL");
