// SPDX-License-Identifier: GPL-2.0
/* Search the kernel's private table of kprobes, and take the locks that keep tracers unchanged. */
#include "compat/kprobes.h"

#define KPROBE_TABLE_SIZE	64	/* must match the private value in kernel/kprobes.c */

/*
 * Return true if kprobes are enabled globally, and the kernel has finished arming them.  May sleep.
 *
 * When 1 is written to kprobes/enabled in debugfs, the kernel clears kprobes_all_disarmed first,
 * and only then arms the kprobes one by one.  It holds kprobe_mutex throughout, so taking that
 * mutex waits until the last kprobe is armed.
 */
bool jf_kprobes_are_all_armed(void)
{
	bool armed;

	mutex_lock(jf_kernel.kprobe_mutex);
	armed = !jf_kprobes_are_disarmed();
	mutex_unlock(jf_kernel.kprobe_mutex);
	return armed;
}

/*
 * Call @visit for each entry of kprobe_table, which has one kprobe for each probed address, until
 * @visit returns true.  Returns whether it did.  kprobe_mutex is held, and @visit may sleep.  If
 * the feature JF_SCAN_KPROBES is off, nothing is visited.
 */
bool jf_any_kprobe(bool (*visit)(const struct kprobe *probe))
{
	const struct kprobe *probe;
	bool found = false;
	unsigned int i;

	if (!jf_has(JF_SCAN_KPROBES))
		return false;
	mutex_lock(jf_kernel.kprobe_mutex);
	for (i = 0; i < KPROBE_TABLE_SIZE; i++)
		hlist_for_each_entry(probe, &jf_kernel.kprobe_table[i], hlist)
			found = found || visit(probe);
	mutex_unlock(jf_kernel.kprobe_mutex);
	return found;
}

/*
 * Return true if there is an enabled kprobe at any address from @start to just before @end.  This
 * takes no lock, and works in any context.  If the feature JF_SCAN_KPROBES is off, kprobe_table may
 * not have been found, so this assumes that there is such a kprobe.
 */
bool jf_has_kprobe_between(unsigned long start, unsigned long end)
{
	struct kprobe *probe;
	bool found = false;
	unsigned int i;

	if (!jf_has(JF_SCAN_KPROBES))
		return true;
	preempt_disable_notrace();
	for (i = 0; i < KPROBE_TABLE_SIZE; i++)
		hlist_for_each_entry_rcu_notrace(probe, &jf_kernel.kprobe_table[i], hlist)
			found |= (unsigned long)probe->addr - start < end - start &&
				 !kprobe_disabled(probe);
	preempt_enable_notrace();
	return found;
}

/*
 * Take kprobe_mutex and ftrace_lock.  Until jf_unlock_tracers(), no kprobe can be armed or
 * disarmed, and ftrace can't start or stop tracing any function.
 */
void jf_lock_tracers(void)
{
	mutex_lock(jf_kernel.kprobe_mutex);
	mutex_lock(jf_kernel.ftrace_lock);
}

void jf_unlock_tracers(void)
{
	mutex_unlock(jf_kernel.ftrace_lock);
	mutex_unlock(jf_kernel.kprobe_mutex);
}
