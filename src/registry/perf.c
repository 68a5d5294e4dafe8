// SPDX-License-Identifier: GPL-2.0
/*
 * Send perf a PERF_RECORD_KSYMBOL when a region of generated code that has no kernel symbol is
 * added or removed, so that perf can name samples in that code.
 *
 * The kernel's perf_event_ksymbol() is not used.  It writes the record to every event that has
 * attr.ksymbol set, and any user can open such an event on their own task.  An unprivileged user
 * could then install a classic BPF filter and learn its kernel address.  So this file checks each
 * event's privilege before it writes the record.
 */
#include "base/creator.h"
#include "compat/perf.h"
#include "registry/registry.h"

struct announcement {
	const struct jf_region *region;
	bool gone;
};

/*
 * May @event be given the addresses of generated code?  Called under RCU.
 *
 * An event that watches a whole CPU may, because the kernel already sends it the address of every
 * BPF program.  An event that watches a task may only if the event's owner has CAP_PERFMON.  A user
 * can't pass that check by opening an event and then executing a set-user-ID program, because the
 * task then ceases to own its events.
 */
static bool may_see_addresses(const struct perf_event *event)
{
	const struct task_struct *owner = READ_ONCE((event->parent ?: event)->owner);

	if (!(event->attach_state & PERF_ATTACH_TASK))
		return true;
	/* An event that the kernel created has TASK_TOMBSTONE, which is -1, as its owner. */
	return !IS_ERR_OR_NULL(owner) && jf_cred_has(__task_cred(owner), CAP_PERFMON);
}

/* Has @event asked for PERF_RECORD_KSYMBOL, and is it privileged enough to get our records? */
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

/*
 * Write a record for the existing @region to @event alone, if jf_perf_may_tell() allows it.  Call
 * this on @event's CPU, with preemption off.
 */
void jf_perf_tell(struct perf_event *event, const struct jf_region *region)
{
	tell_event(event, &(struct announcement){ region });
}

/*
 * Tell the events of this CPU and of the current task that @region has been added or, with @gone,
 * removed.  A JITFRAME_LISTED region has a kernel symbol, so reporting it is left to the kernel.
 */
void jf_perf_announce(const struct jf_region *region, bool gone)
{
	struct announcement announcement = { region, gone };

	if (!(region->flags & JITFRAME_LISTED) && jf_perf_wants_ksymbols())
		jf_each_perf_event(tell_event, &announcement);
}
