// SPDX-License-Identifier: GPL-2.0
/*
 * jf_stale.ko works around a race in QEMU's emulation when the guest's CPUs run in parallel.
 *
 * QEMU drops its translation of some code just before a store changes that code, and another CPU
 * can translate the old bytes in between.  That CPU then runs the old instruction long after the
 * kernel has finished patching: on x86 an int3, which crashes the kernel, and on arm64 a nop where
 * ftrace should be called.  So this module makes each such store happen twice.  The second store
 * makes QEMU drop any stale translation that was made during the first.
 */
#include <linux/ftrace.h>
#include <linux/module.h>

#include "patching.h"

static void notrace store_twice(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *call)
{
	store_if_patching(call);
}

static struct ftrace_ops ops = { .func = store_twice, .flags = PATCHING_FLAGS };

static int __init stale_init(void)
{
	char function[] = PATCHING_FUNCTION;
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

MODULE_DESCRIPTION("Keep QEMU from running instructions that have been patched away");
MODULE_LICENSE("GPL");
