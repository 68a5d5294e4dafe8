// SPDX-License-Identifier: GPL-2.0
/*
 * Compiled code that has no frame.  Writing a number to the parameter "run" has jfl_outer() call
 * jfl_middle() so many times, and that calls jfl_leaf().  The exit does the same for a while.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/random.h>

#include "lookup.h"

#define EXIT_ROUNDS	20000
#define PROBED_BYTES	64
#define TABLE_BITS	6	/* private to kernel/kprobes.c */

DEFINE_LOOKUP();
IMPORT(wait_for_kprobe_optimizer);

static unsigned long sink;

static noinline __noclone unsigned long jfl_leaf(unsigned long value)
{
	do {
		value = value & 1 ? 3 * value + 1 : value / 2;
		WRITE_ONCE(sink, value);
	} while (value % 8);
	return value;
}

/* Its way out for 0 needs no frame either.  From a module, a call may pass a PLT. */
static noinline __noclone unsigned long jfl_middle(unsigned long value)
{
	if (!value)
		return 0;
	return jfl_leaf(8 * value + 2) + int_sqrt(value);
}

static noinline __noclone void jfl_outer(unsigned int rounds)
{
	do {
		WRITE_ONCE(sink, jfl_middle(rounds % 8 ? 1 << rounds % 8 : 0));
	} while (rounds--);
}

static int run(const char *text, const struct kernel_param *param)
{
	unsigned int rounds;
	int err = kstrtouint(text, 0, &rounds);

	if (!err)
		jfl_outer(rounds);
	return err;
}

/* A line for each function, from the innermost: its address, and its name with its size. */
static int list_functions(char *text, const struct kernel_param *param)
{
	const void *const functions[] = { jfl_leaf, jfl_middle, jfl_outer };
	int length = 0, i;

	for (i = 0; i < ARRAY_SIZE(functions); i++)
		length += sysfs_emit_at(text, length, "%lx %pS\n", (unsigned long)functions[i],
					functions[i]);
	return length;
}

static const struct kernel_param_ops run_ops = { .set = run, .get = list_functions };
module_param_cb(run, &run_ops, NULL, 0600);

static bool churn;
module_param(churn, bool, 0);
MODULE_PARM_DESC(churn, "Keep moving a kprobe about in jfl_leaf()");

static struct kprobe probe;

static int on_probe(struct kprobe *kprobe, struct pt_regs *regs)
{
	return 0;
}

static void remove_probe(void)
{
	if (probe.addr)
		unregister_kprobe(&probe);
	probe.addr = NULL;
}

/* The kernel refuses an address in mid-instruction.  Some stay long enough to be optimised. */
static void move_probe(struct work_struct *work)
{
	remove_probe();
	probe = (struct kprobe){
		.addr = (void *)jfl_leaf + get_random_u32() % (PROBED_BYTES / sizeof(*probe.addr)) *
					   sizeof(*probe.addr),
		.pre_handler = on_probe,
	};
	if (register_kprobe(&probe))
		probe.addr = NULL;
	schedule_delayed_work(to_delayed_work(work),
			      probe.addr ? msecs_to_jiffies(get_random_u32() % 200) : 1);
}

static DECLARE_DELAYED_WORK(move_work, move_probe);

static bool leftovers;
module_param(leftovers, bool, 0);
MODULE_PARM_DESC(leftovers, "Load onto the kprobes of a module that has gone");

static struct kprobe gone[PROBED_BYTES / sizeof(kprobe_opcode_t)];

/* They stay in the kernel's table until they are unregistered.  We can't choose our address. */
static void list_leftovers(bool listed)
{
	struct hlist_head *table = lookup("kprobe_table");
	struct mutex *lock = lookup("kprobe_mutex");
	int i;

	mutex_lock(lock);
	for (i = 0; i < ARRAY_SIZE(gone); i++) {
		if (!listed) {
			hlist_del_rcu(&gone[i].hlist);
			continue;
		}
		gone[i].addr = (kprobe_opcode_t *)jfl_leaf + i;
		gone[i].opcode = 0x48;	/* on x86, the start of a longer instruction */
		gone[i].flags = KPROBE_FLAG_GONE;
		INIT_LIST_HEAD(&gone[i].list);
		hlist_add_head_rcu(&gone[i].hlist, &table[hash_ptr(gone[i].addr, TABLE_BITS)]);
	}
	mutex_unlock(lock);
	synchronize_rcu();
}

static int __init leaves_init(void)
{
	if (churn && IS_ENABLED(CONFIG_OPTPROBES) && !BIND(wait_for_kprobe_optimizer))
		return -ENOENT;
	if (leftovers)
		list_leftovers(true);
	if (churn)
		schedule_delayed_work(&move_work, 0);
	return 0;
}

static void __exit leaves_exit(void)
{
	cancel_delayed_work_sync(&move_work);
	remove_probe();
	jfl_outer(EXIT_ROUNDS);
	/* If we go before the probe is unoptimised, the kernel warns at the next one there. */
	if (churn && IS_ENABLED(CONFIG_OPTPROBES))
		CALL(wait_for_kprobe_optimizer)();
	if (leftovers)
		list_leftovers(false);
}

module_init(leaves_init);
module_exit(leaves_exit);
MODULE_DESCRIPTION("Leaf functions for jitframe's tests");
MODULE_LICENSE("GPL");
