// SPDX-License-Identifier: GPL-2.0
/*
 * The single-step oracle: run kernel code with the trap flag set, and at every
 * generated instruction check the kernel's unwinder against what the CPU did.
 * It steps one thing at a time.
 */
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/hw_breakpoint.h>
#include <linux/kdebug.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>
#include <asm/debugreg.h>
#include <asm/unistd.h>

#include "oracle.h"

DEFINE_LOOKUP();
IMPORT(get_kprobe);
/* Its argument, if it has one, may be NULL. */
DEFINE_STATIC_CALL_NULL(jft_seccomp, *(void (*)(void *))NULL);

static const sys_call_ptr_t *syscalls;

static enum { IDLE, STARTING, STEPPING } phase;
static DEFINE_MUTEX(lock);
static struct jfo_shadow shadow;
static int error;

static unsigned long schedule_start;
static struct pt_regs woken;	/* ip, sp and bp after __schedule() returns */

static struct tracepoint *timer_entry, *timer_exit;
static void *bpf_timer_function;
static struct hrtimer *stepped_timer;
static atomic_t timer_wanted;
static DECLARE_COMPLETION(timer_done);

static struct perf_event * __percpu *slot_watch;

static __always_inline void start_stepping(void)
{
	WRITE_ONCE(phase, STARTING);
	/* The constraint makes the function set up its frame before the first trap. */
	asm volatile("pushfq; orq %[flag], (%%rsp); popfq; nop"
		     : ASM_CALL_CONSTRAINT : [flag] "i" (X86_EFLAGS_TF) : "memory", "cc");
}

/* The next trap clears the flag. */
static __always_inline void stop_stepping(void)
{
	WRITE_ONCE(phase, IDLE);
	asm volatile("nop; nop" : : : "memory");
}

static noinline void wake_point(void)
{
	asm volatile("int3");
}

/* The flag must not leak into other tasks: drop it, and catch the return instead. */
static void sleep_unstepped(struct pt_regs *regs)
{
	unsigned long *back = (unsigned long *)regs->sp;

	woken.ip = *back;
	woken.sp = regs->sp + sizeof(*back);
	woken.bp = regs->bp;
	*back = (unsigned long)wake_point;
	regs->flags &= ~X86_EFLAGS_TF;
}

/* KASAN checks every access, and records a stack at every allocation: hours of stepping. */
static const char *const checker_names[] = {
	"__asan_load1", "__asan_load2", "__asan_load4", "__asan_load8",
	"__asan_store1", "__asan_store2", "__asan_store4", "__asan_store8", "arch_stack_walk",
};

static unsigned long checkers[ARRAY_SIZE(checker_names)];

static bool is_checker(unsigned long ip)
{
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_KASAN) && i < ARRAY_SIZE(checkers); i++)
		if (ip == checkers[i])
			return true;
	return false;
}

static void return_at_once(struct pt_regs *regs)
{
	regs->ip = READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);
	regs->sp += sizeof(long);
	jfo_shadow_step(&shadow, regs);
}

static void observe(struct pt_regs *regs)
{
	jfo_shadow_step(&shadow, regs);
	if (shadow.overflowed || !jfo_judge(&shadow, regs)) {
		error = -ENOSPC;
		phase = IDLE;
	} else if (regs->ip - schedule_start + 16 <= 16) {
		/* Call-depth tracking enters a function in the padding before it. */
		sleep_unstepped(regs);
	} else if (is_checker(regs->ip)) {
		return_at_once(regs);
	}
}

static void on_step(struct pt_regs *regs)
{
	if (phase == STEPPING) {
		observe(regs);
	} else if (phase == STARTING && jfo_shadow_start(&shadow, regs) &&
		   (!IS_ENABLED(CONFIG_UNWINDER_ORC) || jfo_walk_is_reliable())) {
		phase = STEPPING;
	} else {
		if (phase == STARTING)
			error = -EAGAIN;
		phase = IDLE;
		regs->flags &= ~X86_EFLAGS_TF;
	}
}

static int on_trap(struct notifier_block *block, unsigned long reason, void *data)
{
	const struct die_args *args = data;
	struct pt_regs *regs = args->regs;

	if (!regs || user_mode(regs))
		return NOTIFY_DONE;
	if (reason == DIE_DEBUG && (*(unsigned long *)args->err & DR_STEP)) {
		on_step(regs);
		return NOTIFY_STOP;
	}
	if (reason == DIE_INT3 && regs->ip - (unsigned long)wake_point < 32) {
		regs->ip = woken.ip;
		regs->sp = woken.sp;
		regs->bp = woken.bp;
		regs->flags |= X86_EFLAGS_TF;
		observe(regs);
		return NOTIFY_STOP;
	}
	return NOTIFY_DONE;
}

static struct notifier_block trap_notifier = { .notifier_call = on_trap };

static noinline int step_syscall(struct jfo_syscall *call)
{
	struct pt_regs regs = {
		.di = call->args[0], .si = call->args[1], .dx = call->args[2],
		.r10 = call->args[3], .r8 = call->args[4], .r9 = call->args[5],
	};

	if (call->nr >= NR_syscalls && call->nr != JFO_SECCOMP)
		return -EINVAL;

	error = 0;
	start_stepping();
	if (call->nr == JFO_SECCOMP)
		CALL(seccomp)(NULL);
	else
		call->result = jfo_call(&regs, syscalls[call->nr]);
	stop_stepping();
	return error;
}

static void on_timer_entry(void *unused, struct hrtimer *timer)
{
	if (*(void **)((void *)timer + offsetof(struct hrtimer, function)) != bpf_timer_function ||
	    !atomic_xchg(&timer_wanted, 0))
		return;
	stepped_timer = timer;
	error = 0;
	start_stepping();
}

static void on_timer_exit(void *unused, struct hrtimer *timer)
{
	if (timer != stepped_timer)
		return;
	stop_stepping();
	stepped_timer = NULL;
	complete(&timer_done);
}

static void on_slot(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	if (phase == STEPPING && (regs->flags & X86_EFLAGS_TF))
		observe(regs);
}

/* The kernel enters a slot by iret, after which no step is reported. */
static int watch_slot(unsigned long probed)
{
	struct perf_event * __percpu *events;
	struct perf_event_attr attr;
	struct kprobe *probe;

	if (slot_watch)
		unregister_wide_hw_breakpoint(slot_watch);
	slot_watch = NULL;
	if (!probed)
		return 0;

	hw_breakpoint_init(&attr);
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	rcu_read_lock();
	probe = CALL(get_kprobe)((void *)probed);
	attr.bp_addr = probe ? (unsigned long)probe->ainsn.insn : 0;
	rcu_read_unlock();
	if (!attr.bp_addr)
		return -ENOENT;

	events = register_wide_hw_breakpoint(&attr, on_slot, NULL);
	if (IS_ERR_VALUE((unsigned long __force)events))
		return (long __force)events;
	slot_watch = events;
	return 0;
}

static long run_command(unsigned int command, unsigned long arg)
{
	union {
		struct jfo_syscall call;
		struct jfo_survey survey;
	} data;
	int err;

	switch (command) {
	case JFO_RESET:
		memset(jfo_records, 0, sizeof(jfo_records));
		return 0;
	case JFO_STEP_TIMER:
		reinit_completion(&timer_done);
		atomic_set(&timer_wanted, 1);
		return 0;
	case JFO_AWAIT_TIMER:
		return wait_for_completion_timeout(&timer_done, 30 * HZ) ? error : -ETIMEDOUT;
	case JFO_WATCH_SLOT:
		return watch_slot(arg);
	case JFO_STEP:
	case JFO_SURVEY:
		if (copy_from_user(&data, (void __user *)arg, _IOC_SIZE(command)))
			return -EFAULT;
		err = command == JFO_STEP ? step_syscall(&data.call) : jfo_survey(&data.survey);
		return copy_to_user((void __user *)arg, &data, _IOC_SIZE(command)) ? -EFAULT : err;
	}
	return -ENOTTY;
}

static long oracle_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	long ret;

	mutex_lock(&lock);
	ret = run_command(command, arg);
	mutex_unlock(&lock);
	return ret;
}

static ssize_t oracle_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	return simple_read_from_buffer(buffer, size, pos, jfo_records, sizeof(jfo_records));
}

static const struct file_operations oracle_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = oracle_ioctl,
	.read = oracle_read,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &oracle_fops,
};

static void detach(void)
{
	watch_slot(0);
	tracepoint_probe_unregister(timer_entry, on_timer_entry, NULL);
	tracepoint_probe_unregister(timer_exit, on_timer_exit, NULL);
	tracepoint_synchronize_unregister();
	unregister_die_notifier(&trap_notifier);
}

static int __init oracle_init(void)
{
	void *seccomp = lookup("__secure_computing") ?: lookup("__seccomp_permit_syscall");
	int err = jfo_shadow_init() ?: jfo_judge_init() ?: jfo_survey_init();
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_KASAN) && i < ARRAY_SIZE(checkers); i++)
		checkers[i] = (unsigned long)lookup(checker_names[i]);
	syscalls = lookup("sys_call_table");
	schedule_start = (unsigned long)lookup("__schedule");
	bpf_timer_function = lookup("bpf_timer_cb");
	timer_entry = lookup("__tracepoint_hrtimer_expire_entry");
	timer_exit = lookup("__tracepoint_hrtimer_expire_exit");
	if (err || !schedule_start || !timer_entry || !timer_exit || !syscalls ||
	    !seccomp || !BIND(get_kprobe))
		return -ENOENT;
	static_call_update(jft_seccomp, seccomp);

	err = register_die_notifier(&trap_notifier) ?:
	      tracepoint_probe_register(timer_exit, on_timer_exit, NULL) ?:
	      tracepoint_probe_register(timer_entry, on_timer_entry, NULL) ?:
	      misc_register(&device);
	if (err)
		detach();
	return err;
}

static void __exit oracle_exit(void)
{
	misc_deregister(&device);
	detach();
}

module_init(oracle_init);
module_exit(oracle_exit);
MODULE_DESCRIPTION("Check the unwinder at every generated instruction");
MODULE_LICENSE("GPL");
