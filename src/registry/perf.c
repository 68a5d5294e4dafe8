// SPDX-License-Identifier: GPL-2.0
/*
 * Tell perf the names of regions that have no kernel symbol.
 *
 * perf_event_ksymbol() writes an address to every event that asks, and anybody
 * may ask about their own task.  An ordinary user can make a classic filter, so
 * we choose the events ourselves.
 */
#include "base/creator.h"
#include "compat/perf.h"
#include "registry/registry.h"

struct announcement {
	const struct jf_region *region;
	bool gone;
};

/*
 * An event that watches a whole CPU hears of every BPF program from the kernel
 * too.  One that watches a task needs a privileged owner.  A task ceases to own
 * its events when it runs a set-user-ID program, so none can borrow that.
 */
static bool may_see_addresses(const struct perf_event *event)
{
	const struct task_struct *owner = READ_ONCE((event->parent ?: event)->owner);

	if (!(event->attach_state & PERF_ATTACH_TASK))
		return true;
	/* The kernel's own events have -1 for an owner. */
	return !IS_ERR_OR_NULL(owner) && jf_cred_has(__task_cred(owner), CAP_PERFMON);
}

bool jf_perf_may_tell(const struct perf_event *event)
{
	bool may;

	rcu_read_lock();
	may = event->attr.ksymbol && may_see_addresses(event);
	rcu_read_unlock();
	return may;
}

static void tell_event(struct perf_event *event, void *data)
{
	const struct announcement *announcement = data;
	const struct jf_region *region = announcement->region;
	char name[KSYM_NAME_LEN] = "";

	if (!jf_perf_may_tell(event))
		return;
	jf_region_symbol(region, name);
	jf_perf_write_ksymbol(event, region->start, region->size, announcement->gone, name);
}

/* On @event's CPU, with preemption off. */
void jf_perf_tell(struct perf_event *event, const struct jf_region *region)
{
	tell_event(event, &(struct announcement){ region });
}

void jf_perf_announce(const struct jf_region *region, bool gone)
{
	struct announcement announcement = { region, gone };

	if (!(region->flags & JITFRAME_LISTED) && jf_perf_wants_ksymbols())
		jf_each_perf_event(tell_event, &announcement);
}
