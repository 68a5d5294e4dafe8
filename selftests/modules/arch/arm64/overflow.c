// SPDX-License-Identifier: GPL-2.0
/* Loading this module overflows the stack in a function's prologue, and so panics the kernel. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>

/* Its call makes it store a frame record before it does anything else. */
static noinline __used void jfv_overflowing(void)
{
	msleep(20);
	barrier();
}

static noinline __noclone void jfv_caller(void)
{
	asm volatile("mov sp, %0; bl jfv_overflowing" : : "r" (task_stack_page(current)) : "x30");
	/* Never reached.  A call here makes sure that this function has a frame record. */
	msleep(20);
	barrier();
}

static int __init overflow_init(void)
{
	jfv_caller();
	return -EINVAL;
}

module_init(overflow_init);

MODULE_DESCRIPTION("Overflow the stack, for jitframe's tests");
MODULE_LICENSE("GPL");
