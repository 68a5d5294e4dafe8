// SPDX-License-Identifier: GPL-2.0
/* Run kernel code with the trap flag set, and have each step judged. */
#include <linux/hw_breakpoint.h>
#include <linux/kdebug.h>
#include <asm/debugreg.h>

#include "oracle.h"

IMPORT(get_kprobe);

enum jfo_phase jfo_phase;
int jfo_error;

static struct jfo_shadow shadow;

static unsigned long schedule_start;
static struct pt_regs woken;	/* ip, sp and bp after __schedule() returns */

static struct perf_event * __percpu *slot_watch;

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
		jfo_error = -ENOSPC;
		jfo_phase = IDLE;
	} else if (regs->ip - schedule_start + 16 <= 16) {
		/* Call-depth tracking enters a function in the padding before it. */
		sleep_unstepped(regs);
	} else if (is_checker(regs->ip)) {
		return_at_once(regs);
	}
}

static void on_step(struct pt_regs *regs)
{
	if (jfo_phase == STEPPING) {
		observe(regs);
	} else if (jfo_phase == STARTING && jfo_shadow_start(&shadow, regs) &&
		   (!IS_ENABLED(CONFIG_UNWINDER_ORC) || jfo_walk_is_reliable())) {
		jfo_phase = STEPPING;
	} else {
		if (jfo_phase == STARTING)
			jfo_error = -EAGAIN;
		jfo_phase = IDLE;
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

static void on_slot(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	if (jfo_phase == STEPPING && (regs->flags & X86_EFLAGS_TF))
		observe(regs);
}

/* The kernel enters a slot by iret, after which no step is reported. */
int jfo_watch_slot(unsigned long probed)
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

int jfo_step_init(void)
{
	unsigned int i;

	for (i = 0; IS_ENABLED(CONFIG_KASAN) && i < ARRAY_SIZE(checkers); i++)
		checkers[i] = (unsigned long)lookup(checker_names[i]);
	schedule_start = (unsigned long)lookup("__schedule");
	if (!schedule_start || !BIND(get_kprobe))
		return -ENOENT;
	return register_die_notifier(&trap_notifier);
}

void jfo_step_exit(void)
{
	jfo_watch_slot(0);
	unregister_die_notifier(&trap_notifier);
}
