// SPDX-License-Identifier: GPL-2.0
/*
 * jf_leaves.ko provides compiled functions that run without a stack frame, where a frame-pointer
 * unwinder loses a caller.  Writing a number to the parameter "run" makes jfl_outer() call
 * jfl_middle() about that many times, and jfl_middle() calls jfl_leaf().  The module's exit
 * function runs the same loop, so that the code can also be sampled during rmmod.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/random.h>

#include "lookup.h"

#define EXIT_ROUNDS	20000
#define PROBED_BYTES	64
#define TABLE_BITS	6	/* KPROBE_HASH_BITS, which is private to kernel/kprobes.c */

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

/*
 * The early return for 0 can run without a frame, like jfl_leaf().  The call of int_sqrt() goes
 * from a module to vmlinux, so on arm64 it may pass through a PLT entry.
 */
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

/*
 * Reading the parameter "run" gives a line for each of the three functions, innermost first, with
 * its address and its "NAME+0x0/SIZE".
 */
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

/*
 * Move the kprobe to a random offset in jfl_leaf().  If register_kprobe() refuses the offset, as it
 * does in the middle of an instruction, try another at the next tick.  Otherwise leave the probe
 * for up to 200 ms, so that some probes stay long enough to be optimised into jumps.
 */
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
MODULE_PARM_DESC(leftovers, "Cover jfl_leaf() with dead kprobes, as an unloaded module can leave");

static struct kprobe gone[PROBED_BYTES / sizeof(kprobe_opcode_t)];

/*
 * When a probed module is unloaded, its kprobes stay in kprobe_table with KPROBE_FLAG_GONE until
 * they are unregistered, and another module may be loaded at their addresses.  A test can't choose
 * where this module is loaded, so fake that state: if @listed, add such entries for the start of
 * jfl_leaf(), and otherwise remove them.
 */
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
		/* A REX prefix on x86, which misleads a decoder that uses it. */
		gone[i].opcode = 0x48;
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
	/*
	 * If this module is freed before the kprobe optimizer has removed the probe's jump, the
	 * kernel warns when a later kprobe is registered at that address.
	 */
	if (churn && IS_ENABLED(CONFIG_OPTPROBES))
		CALL(wait_for_kprobe_optimizer)();
	if (leftovers)
		list_leftovers(false);
}

module_init(leaves_init);
module_exit(leaves_exit);
MODULE_DESCRIPTION("Leaf functions for jitframe's tests");
MODULE_LICENSE("GPL");
