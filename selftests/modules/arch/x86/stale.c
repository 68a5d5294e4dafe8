// SPDX-License-Identifier: GPL-2.0
/*
 * Make up for a race in QEMU, when its CPUs run in parallel.
 *
 * QEMU drops its translation of some code just before a store changes that code.  Another CPU
 * can translate the old byte in between.  If that was the int3 of text_poke_bp(), it traps long
 * after the patch has ended, and the kernel dies.
 *
 * A real CPU that traps on an int3 which has gone would get past it on a second try, for the
 * return from a trap serialises.  So only a second trap shows that QEMU is at fault.  A single
 * one is the kernel's own race, or ours, and gives a warning.
 */
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <asm/text-patching.h>

/* Where each CPU is trying again, and where QEMU was last found to be at fault. */
static DEFINE_PER_CPU(u8 *, retried);
static u8 *proven;

static unsigned int mended;
module_param(mended, uint, 0444);

/* Any store will do.  write_cr0() refuses to allow one to the kernel's text. */
static void drop_translation(u8 *code)
{
	unsigned long cr0 = read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m" (*code) : "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "cc");
}

static void check_explained(const u8 *code)
{
	WARN(code && code != READ_ONCE(proven), "a lone trap at %pS, which has no int3\n", code);
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code, *last;
	int cpu;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*code) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;

	last = xchg(this_cpu_ptr(&retried), code);
	if (last == code) {
		WRITE_ONCE(proven, code);
		drop_translation(code);
		mended++;
		for_each_possible_cpu(cpu)
			cmpxchg(per_cpu_ptr(&retried, cpu), code, NULL);
	} else {
		check_explained(last);
	}
	regs->ip = (unsigned long)code;
	return NOTIFY_STOP;
}
NOKPROBE_SYMBOL(on_trap);

static struct notifier_block notifier = { .notifier_call = on_trap };

static int __init stale_init(void)
{
	return register_die_notifier(&notifier);
}
module_init(stale_init);

static void __exit stale_exit(void)
{
	int cpu;

	unregister_die_notifier(&notifier);
	for_each_possible_cpu(cpu)
		check_explained(per_cpu(retried, cpu));
}
module_exit(stale_exit);

MODULE_DESCRIPTION("Drops QEMU's stale translations of breakpoints");
MODULE_LICENSE("GPL");
