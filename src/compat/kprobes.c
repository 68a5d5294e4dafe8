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
