/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Safe reads of a stack, at an address that came from an interrupted register or a frame record.
 * Such an address can be anything.  It may even point to a device's registers, where a read has
 * side effects, so catching faults is not enough: we first check that the address is on a known
 * stack.
 */
#ifndef _JF_ARCH_ARM64_STACKS_H
#define _JF_ARCH_ARM64_STACKS_H

#include "step.h"
#include "unexported.h"

/*
 * Return true if @addr is word-aligned and the @size bytes there lie within one stack that @task
 * may be using: its own, or for the current task this CPU's IRQ or overflow stack.  The stacks of
 * SDEI and EFI calls are not accepted, so jitframe adds no frames to walks on those.
 */
static __always_inline bool jf_is_on_stack(const struct task_struct *task, unsigned long addr,
					   size_t size)
{
	if (addr % sizeof(long))
		return false;
	if (likely(addr - (unsigned long)task_stack_page(task) <= THREAD_SIZE - size))
		return true;
	return task == current &&
	       (addr - jf_irq_stack() <= IRQ_STACK_SIZE - size ||
		(jf_overflow_stack() && addr - jf_overflow_stack() <= OVERFLOW_STACK_SIZE - size));
}

/*
 * If @addr is on one of @task's stacks, read it into *@word and return true.  Otherwise return
 * false.
 */
static __always_inline bool jf_read_stack(const struct task_struct *task, unsigned long addr,
					  unsigned long *word)
{
	if (!jf_is_on_stack(task, addr, sizeof(*word)))
		return false;
	*word = READ_ONCE_NOCHECK(*(const unsigned long *)addr);
	return true;
}

/* frameless.c */
unsigned long jf_find_lost_return(const struct task_struct *task, unsigned long pc,
				  const struct pt_regs *regs);
bool jf_is_in_ftrace_veneer(unsigned long pc, unsigned long link);

/* missing.c */

/* The most frames that one exception can hide: a probed function, and the returns in registers. */
#define JF_MAX_MISSING	(1 + JF_MAX_RETURNS)

unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
			       const struct pt_regs *regs, unsigned long *frames);

#endif /* _JF_ARCH_ARM64_STACKS_H */
