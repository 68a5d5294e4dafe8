// SPDX-License-Identifier: GPL-2.0
/* A write to the parameter "now" overflows the stack in a prologue, and so panics the kernel. */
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

static int jfv_set(const char *text, const struct kernel_param *param)
{
	jfv_caller();
	return -EINVAL;
}

/* Not in the module's init: jitframe reads a module's code only after that has ended. */
static const struct kernel_param_ops now_ops = { .set = jfv_set };
module_param_cb(now, &now_ops, NULL, 0200);

MODULE_DESCRIPTION("Overflow the stack, for jitframe's tests");
MODULE_LICENSE("GPL");
