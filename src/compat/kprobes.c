// SPDX-License-Identifier: GPL-2.0
#include "compat/kprobes.h"

#define KPROBE_TABLE_SIZE	64	/* private to kernel/kprobes.c */

/* jf_kprobes_are_disarmed() turns false before the first is armed.  This waits for the last. */
bool jf_kprobes_are_all_armed(void)
{
	bool armed;

	mutex_lock(jf_kernel.kprobe_mutex);
	armed = !jf_kprobes_are_disarmed();
	mutex_unlock(jf_kernel.kprobe_mutex);
	return armed;
}

/* Visit each probed address's kprobe, until @visit returns true.  It may sleep. */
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
 * Is there an enabled kprobe at any address from @start to just before @end?  This takes no lock,
 * and works in any context.  It needs the feature JF_SCAN_KPROBES, and without that says yes.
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

/* Until jf_unlock_tracers(), no kprobe is armed or disarmed, and ftrace patches no site. */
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
