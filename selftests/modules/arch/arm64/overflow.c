// SPDX-License-Identifier: GPL-2.0
/* A write to the parameter "now" overflows the stack in a prologue, and so panics the kernel. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>

/*
 * The call of msleep() makes this function begin by pushing a frame record.  jfv_caller() has set
 * sp to the bottom of the stack, so that push overflows it.
 */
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

/*
 * The overflow is triggered by a parameter and not by module init, because jitframe starts to fix
 * stacks in a module's code only after that module's init has finished.
 */
static const struct kernel_param_ops now_ops = { .set = jfv_set };
module_param_cb(now, &now_ops, NULL, 0200);

MODULE_DESCRIPTION("Overflow the stack, for jitframe's tests");
MODULE_LICENSE("GPL");
