/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a stack at an address that came from an interrupted register or from a frame record.
 * Such an address can be anything, even that of a device, where a read has effects of its own.
 */
#ifndef _JF_ARCH_ARM64_STACKS_H
#define _JF_ARCH_ARM64_STACKS_H

#include "step.h"
#include "unexported.h"

/*
 * Is @addr aligned, and are the @size bytes there on one stack that @task may be using?  Stacks
 * that belong to firmware calls are not among those, so walks through them stay the kernel's own.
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

/* Returns false, and reads nothing, unless @addr is on one of @task's stacks. */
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

/* missing.c */
#define JF_MAX_MISSING	(1 + JF_MAX_RETURNS)

unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
			       const struct pt_regs *regs, unsigned long *frames);

#endif /* _JF_ARCH_ARM64_STACKS_H */
