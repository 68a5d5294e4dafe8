// SPDX-License-Identifier: GPL-2.0
/*
 * The oracle's single-stepping on arm64, with the CPU's software step exception.  After each
 * instruction, on_step() updates the shadow stack, which lists the calls that the CPU has made, and
 * has jfo_judge() compare the kernel's stack traces with it.
 */
#include <asm/debug-monitors.h>
#include <asm/sysreg.h>

#include "oracle.h"

/* MDSCR_EL1.SS enables software step, and MDSCR_EL1.KDE enables debug exceptions in the kernel. */
#define STEP_KERNEL	(BIT(0) | BIT(13))
#define SPSR_STEP	BIT(21)

/* Several times as many instructions as any test's system call runs: see is_stuck(). */
#define MAX_STEPS	200000

enum jfo_phase jfo_phase;
int jfo_error;

static struct jfo_shadow shadow;
static unsigned long schedule_start, stack_switch, woken_ip;
static unsigned int steps;
static bool in_fault;

/*
 * Start single-stepping on this CPU, with jfo_phase set to @phase.  Interrupt handlers would be
 * stepped too, so turn off the CPU's interface to the GIC.  Unlike local_irq_disable(), that is
 * invisible to the stepped code, and it blocks pseudo-NMIs as well.
 */
noinline void jfo_trap_each_step(enum jfo_phase phase)
{
	write_sysreg_s(0, SYS_ICC_IGRPEN1_EL1);
	isb();
	WRITE_ONCE(jfo_phase, phase);
	/*
	 * The unused last operand makes the compiler set up this function's frame record before the
	 * first trap.
	 */
	asm volatile("msr mdscr_el1, %0; isb; nop; nop"
		     : : "r" (read_sysreg(mdscr_el1) | STEP_KERNEL),
			 "r" (__builtin_frame_address(0))
		     : "memory");
}

static void stop_trapping(void)
{
	write_sysreg(read_sysreg(mdscr_el1) & ~STEP_KERNEL, mdscr_el1);
	write_sysreg_s(1, SYS_ICC_IGRPEN1_EL1);
	isb();
}

/*
 * The stepped task is entering __schedule().  Software step is a setting of the CPU, and must not
 * carry over to the next task.  So turn it off, and make __schedule() return to jfo_wake_point,
 * which turns it on again.
 */
static void sleep_unstepped(struct pt_regs *regs)
{
	woken_ip = regs->regs[30];
	regs->regs[30] = (unsigned long)jfo_wake_point;
	stop_trapping();
}

unsigned long jfo_wake(void)
{
	jfo_trap_each_step(WAKING);
	return woken_ip;
}

/*
 * Did the last instruction raise an exception, such as a page fault?  Assume so if it wasn't a
 * branch and the CPU isn't at the next instruction.  System instructions share the branches'
 * encoding group and are excluded too, which is right: after one that masks debug exceptions, the
 * next trap comes later.
 */
static bool has_faulted(const struct pt_regs *regs)
{
	return regs->pc != shadow.last_ip + AARCH64_INSN_SIZE &&
	       (jfo_instruction_at(shadow.last_ip) & 0x1c000000) != 0x14000000;
}

/*
 * The stepped task is entering call_on_irq_stack().  With a shadow call stack, that function uses
 * x18 as a scratch register for a few instructions.  Older kernels don't mask exceptions meanwhile,
 * so a step exception there would push to a wild address and hang the CPU.  Call the function that
 * is in x1 directly instead, on the task's own stack.
 */
static void skip_stack_switch(struct pt_regs *regs)
{
	regs->pc = regs->regs[1];
	if (!in_fault)
		shadow.last_ip = regs->pc;
}

/*
 * Handle one step.  The handler of a fault is single-stepped too, but its steps are ignored until
 * sp is back where the fault happened.  @woke is true for the first step after __schedule() has
 * returned.
 */
static void observe(struct pt_regs *regs, bool woke)
{
	if (in_fault)
		in_fault = !jfo_on_same_stack(regs->sp, shadow.last_sp) ||
			   regs->sp < shadow.last_sp;
	else
		in_fault = !woke && has_faulted(regs);

	if (!in_fault) {
		jfo_shadow_step(&shadow, regs);
		if (shadow.overflowed || !jfo_judge(&shadow, regs)) {
			jfo_error = -ENOSPC;
			jfo_phase = IDLE;
			return;
		}
	}
	if (regs->pc == schedule_start)
		sleep_unstepped(regs);
	else if (IS_ENABLED(CONFIG_SHADOW_CALL_STACK) && regs->pc == stack_switch)
		skip_stack_switch(regs);
}

/*
 * A CPU that is being stepped takes no interrupts.  Suppose that the stepped task spins on a lock,
 * and that the lock's owner is waiting for this CPU to answer an inter-processor interrupt.  Both
 * would wait for ever.  So after MAX_STEPS instructions, let the rest of the system call run
 * unstepped.  The oracle then records nothing for the remaining instructions, so a test that needs
 * them fails.
 */
static bool is_stuck(const struct pt_regs *regs)
{
	if (++steps < MAX_STEPS)
		return false;
	pr_notice("jf_oracle: stopped stepping after %u steps, at %pS\n", steps, (void *)regs->pc);
	return true;
}

/* The handler of the software step exception. */
static void on_step(unsigned long esr, struct pt_regs *regs)
{
	regs->pstate |= SPSR_STEP;
	/*
	 * Another CPU may have set TIF_NEED_RESCHED, and sent a rescheduling IPI that this CPU
	 * can't take.  Fold the flag into the preempt count, as scheduler_ipi() would.  Otherwise
	 * need_resched() is true while cond_resched() does nothing, and zap_pmd_range(), for one,
	 * loops for ever.
	 */
	preempt_fold_need_resched();
	if (jfo_phase == STEPPING && !is_stuck(regs)) {
		observe(regs, false);
	} else if (jfo_phase == WAKING && regs->pc == woken_ip) {
		jfo_phase = STEPPING;
		observe(regs, true);
	} else if (jfo_phase == WAKING) {
		/*
		 * These steps are in jfo_wake() and jfo_wake_point.  Only track the address.  The
		 * last instruction there is a return, which jfo_shadow_step() then takes for the
		 * return of __schedule().
		 */
		if (!in_fault)
			shadow.last_ip = regs->pc;
	} else if (jfo_phase == STARTING && jfo_shadow_start(&shadow, regs)) {
		in_fault = false;
		steps = 0;
		jfo_phase = STEPPING;
	} else {
		if (jfo_phase == STARTING)
			jfo_error = -EAGAIN;
		jfo_phase = IDLE;
		stop_trapping();
	}
}

#ifdef JFT_HAS_STEP_HOOKS
static int call_on_step(struct pt_regs *regs, unsigned long esr)
{
	on_step(esr, regs);
	return DBG_HOOK_HANDLED;
}

static struct step_hook step_hook = { .fn = call_on_step };

/* Call @name, which is a function of the kernel's that adds or removes a step hook. */
static int change_step_hooks(const char *name)
{
	void (*change)(struct step_hook *hook) = lookup(name);

	if (change)
		change(&step_hook);
	return change ? 0 : -ENOENT;
}

static int take_steps(void)
{
	return change_step_hooks("register_kernel_step_hook");
}

void jfo_step_exit(void)
{
	change_step_hooks("unregister_kernel_step_hook");
}
#else
/* Newer kernels have no step hooks, so redirect do_el1_softstep() to on_step(). */
static void take_over(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call)
{
	redirect_call(call, on_step);
}

static struct ftrace_ops step_ops = { .func = take_over, .flags = JFT_REDIRECTS };

static int take_steps(void)
{
	return add_to_filter(&step_ops, "do_el1_softstep") ?: register_ftrace_function(&step_ops);
}

void jfo_step_exit(void)
{
	unregister_ftrace_function(&step_ops);
	ftrace_free_filter(&step_ops);
}
#endif

/*
 * The kernel runs a kprobe's out-of-line slot with debug exceptions masked, so the slot can't be
 * stepped or watched.
 */
int jfo_watch_slot(unsigned long probed)
{
	return probed ? -EOPNOTSUPP : 0;
}

int jfo_step_init(void)
{
	schedule_start = (unsigned long)lookup("__schedule");
	stack_switch = (unsigned long)lookup("call_on_irq_stack");
	return schedule_start && stack_switch ? take_steps() : -ENOENT;
}
