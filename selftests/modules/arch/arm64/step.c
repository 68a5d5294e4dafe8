// SPDX-License-Identifier: GPL-2.0
/* Run kernel code under the CPU's software step, and have each step judged. */
#include <linux/irqflags.h>
#include <asm/sysreg.h>

#include "oracle.h"

/* In MDSCR_EL1: step, and take debug exceptions in the kernel. */
#define STEP_KERNEL	(BIT(0) | BIT(13))
#define SPSR_STEP	BIT(21)

enum jfo_phase jfo_phase;
int jfo_error;

static struct jfo_shadow shadow;
static unsigned long schedule_start, woken_ip, open_priority;
static bool in_fault;

/* An interrupt's handler would be stepped too.  The code can't see that the GIC holds them back. */
noinline void jfo_trap_each_step(enum jfo_phase phase)
{
	unsigned long flags;

	local_irq_save(flags);
	open_priority = read_sysreg_s(SYS_ICC_PMR_EL1);
	write_sysreg_s(0, SYS_ICC_PMR_EL1);
	dsb(sy);
	local_irq_restore(flags);
	WRITE_ONCE(jfo_phase, phase);
	/* The last operand makes the function set up its frame before the first trap. */
	asm volatile("msr mdscr_el1, %0; isb; nop; nop"
		     : : "r" (read_sysreg(mdscr_el1) | STEP_KERNEL),
			 "r" (__builtin_frame_address(0))
		     : "memory");
}

static void stop_trapping(void)
{
	write_sysreg(read_sysreg(mdscr_el1) & ~STEP_KERNEL, mdscr_el1);
	write_sysreg_s(open_priority, SYS_ICC_PMR_EL1);
	dsb(sy);
}

/* Stepping belongs to the CPU, and must not reach other tasks: stop, and catch the return. */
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

/* Only a branch, or masking these traps for a while, can take the CPU elsewhere by itself. */
static bool has_faulted(const struct pt_regs *regs)
{
	return regs->pc != shadow.last_ip + AARCH64_INSN_SIZE &&
	       (jfo_instruction_at(shadow.last_ip) & 0x1c000000) != 0x14000000;
}

/* A fault's handler takes these traps too.  None of its steps counts. */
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
}

/* In place of do_el1_softstep(). */
static void on_step(unsigned long esr, struct pt_regs *regs)
{
	regs->pstate |= SPSR_STEP;
	if (jfo_phase == STEPPING) {
		observe(regs, false);
	} else if (jfo_phase == WAKING && regs->pc == woken_ip) {
		jfo_phase = STEPPING;
		observe(regs, true);
	} else if (jfo_phase == WAKING) {
		/* The last of these is a return, as that of __schedule() was. */
		if (!in_fault)
			shadow.last_ip = regs->pc;
	} else if (jfo_phase == STARTING && jfo_shadow_start(&shadow, regs)) {
		in_fault = false;
		jfo_phase = STEPPING;
	} else {
		if (jfo_phase == STARTING)
			jfo_error = -EAGAIN;
		jfo_phase = IDLE;
		stop_trapping();
	}
}

static void take_over(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call)
{
	redirect_call(call, on_step);
}

static struct ftrace_ops step_ops = { .func = take_over, .flags = JFT_REDIRECTS };

/* A slot runs with these traps masked. */
int jfo_watch_slot(unsigned long probed)
{
	return probed ? -EOPNOTSUPP : 0;
}

int jfo_step_init(void)
{
	schedule_start = (unsigned long)lookup("__schedule");
	if (!schedule_start)
		return -ENOENT;
	return add_to_filter(&step_ops, "do_el1_softstep") ?: register_ftrace_function(&step_ops);
}

void jfo_step_exit(void)
{
	unregister_ftrace_function(&step_ops);
	ftrace_free_filter(&step_ops);
}
