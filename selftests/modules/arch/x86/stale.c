// SPDX-License-Identifier: GPL-2.0
/*
 * Make up for a race in QEMU, when its CPUs run in parallel.
 *
 * QEMU drops its translation of some code just before a store changes that code, and another CPU
 * can translate the old byte in between.  If that was the int3 of text_poke_bp(), it traps long
 * after the patch has ended, and the kernel dies.  So store the byte twice: the second store
 * drops whatever the first left behind.
 */
#include <linux/ftrace.h>
#include <linux/module.h>
#include <asm/text-patching.h>

static void notrace store_early(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *call)
{
	const struct pt_regs *regs = ftrace_get_regs(call);

	if (regs->dx == INT3_INSN_SIZE)
		WRITE_ONCE(*(u8 *)regs->di, *(const u8 *)regs->si);
}

static struct ftrace_ops ops = { .func = store_early, .flags = FTRACE_OPS_FL_SAVE_REGS };

static int __init stale_init(void)
{
	char function[] = "text_poke_memcpy";
	int err;

	err = ftrace_set_filter(&ops, function, strlen(function), 1) ?:
	      register_ftrace_function(&ops);
	if (err)
		ftrace_free_filter(&ops);
	return err;
}
module_init(stale_init);

static void __exit stale_exit(void)
{
	unregister_ftrace_function(&ops);
	ftrace_free_filter(&ops);
}
module_exit(stale_exit);

MODULE_DESCRIPTION("Keep QEMU from running breakpoints that have gone");
MODULE_LICENSE("GPL");
