// SPDX-License-Identifier: GPL-2.0
/* A ring of the last regions to die, so that old samples can be resolved. */
#include <linux/ktime.h>
#include <linux/moduleparam.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "history.h"

#define MAX_SIZE	(1U << 20)

static unsigned int size = 4096;
module_param_named(history, size, uint, 0444);
MODULE_PARM_DESC(history, "How many dead regions to remember (4096; at most 1048576)");

static DEFINE_RAW_SPINLOCK(lock);
struct jf_history jf_history;

int jf_history_init(void)
{
	if (size > MAX_SIZE) {
		pr_err("history= takes at most %u\n", MAX_SIZE);
		return -EINVAL;
	}
	if (!size)
		return 0;
	jf_history.graves = __vmalloc(size * sizeof(struct jf_grave),
				      GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!jf_history.graves) {
		pr_err("no memory for history=%u\n", size);
		return -ENOMEM;
	}
	jf_history.size = size;
	return 0;
}

void jf_history_exit(void)
{
	vfree(jf_history.graves);
}

void jf_history_add(const struct jf_region *region)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	if (size) {
		struct jf_grave *grave = &jf_history.graves[jf_history.deaths % size];

		grave->start = region->start;
		grave->born = region->born;
		grave->died = ktime_get_mono_fast_ns();
		grave->size = region->size;
		grave->id = region->id;
		grave->hardened = jf_region_is_hardened(region);
		strscpy(grave->kind, jf_region_kind(region), sizeof(grave->kind));
		strscpy(grave->name, jf_region_name(region), sizeof(grave->name));
	}
	WRITE_ONCE(jf_history.deaths, jf_history.deaths + 1);
	raw_spin_unlock_irqrestore(&lock, flags);
}

/* Get death *@number, or the first after it that is still kept, and its number. */
bool jf_history_get(u64 *number, struct jf_grave *grave)
{
	unsigned long flags;
	bool found;

	raw_spin_lock_irqsave(&lock, flags);
	if (jf_history.deaths > size)
		*number = max(*number, jf_history.deaths - size);
	found = *number < jf_history.deaths;
	if (found)
		*grave = jf_history.graves[*number % size];
	raw_spin_unlock_irqrestore(&lock, flags);
	return found;
}
