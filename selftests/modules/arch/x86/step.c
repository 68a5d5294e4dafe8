// SPDX-License-Identifier: GPL-2.0
/*
 * The oracle's single-stepping on x86-64.  Kernel code runs with the trap flag (TF) set.  After
 * each instruction, a die notifier updates the shadow stack, which lists the calls that the CPU has
 * made, and has jfo_judge() compare the kernel's stack traces with it.
 */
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

/*
 * The stepped task is entering __schedule(), and the trap flag must not carry over to the next
 * task.  Clear the flag, and make __schedule() return to wake_point().  The int3 there lets
 * on_trap() restore the real return address and resume stepping.
 */
static void sleep_unstepped(struct pt_regs *regs)
{
	unsigned long *back = (unsigned long *)regs->sp;

	woken.ip = *back;
	woken.sp = regs->sp + sizeof(*back);
	woken.bp = regs->bp;
	*back = (unsigned long)wake_point;
	regs->flags &= ~X86_EFLAGS_TF;
}

/*
 * With KASAN, the kernel calls these functions for every memory access and every allocation.
 * Stepping through them would take hours, so observe() makes each return without running.
 */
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
		/*
		 * This is the entry of __schedule().  With call depth tracking, a function is
		 * entered up to 16 bytes early, in the padding before it.
		 */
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

/*
 * Set a hardware breakpoint on the slot in which the kprobe at @probed runs its instruction out of
 * line, or remove the breakpoint if @probed is 0.  The kernel enters the slot by iret, after which
 * there is no single-step trap, so the slot's first instruction would otherwise go unchecked.
 */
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
