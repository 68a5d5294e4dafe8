// SPDX-License-Identifier: GPL-2.0
/*
 * Tell a perf that is starting of the unlisted regions which are older than its recording.
 *
 * It opens its events, reads all of /proc/kallsyms to learn of BPF's trampolines, and only then
 * begins to sample.  It ignores our symbols there, so we write them into its rings.
 */
#include <linux/smp.h>

#include "compat/perf.h"
#include "hook/hook.h"
#include "registry/registry.h"
#include "watch/watch.h"

/* Nobody empties the ring yet, and the first samples must find room. */
#define SHARE_OF_RING	4
#define RECORD_OVERHEAD	96

struct message {
	struct perf_event *event;
	const struct jf_region *region;
};

/* A ring may be written to only on its own CPU. */
static void deliver(void *data)
{
	const struct message *message = data;

	jf_perf_tell(message->event, message->region);
}

/* Write the regions from *@next on, while there is room.  Returns whether all are done. */
static bool fill(struct perf_event *event, unsigned long *next)
{
	long room = jf_perf_ring_size(event) / SHARE_OF_RING;
	struct message message = { event };
	int err = 0;

	while (room > 0 && !err) {
		rcu_read_lock();
		message.region = jf_registry_next_unlisted(*next);
		if (!message.region) {
			rcu_read_unlock();
			return true;
		}
		err = smp_call_function_single(event->cpu, deliver, &message, true);
		if (!err)
			*next = jf_region_end(message.region);
		room -= RECORD_OVERHEAD + strlen(jf_region_name(message.region));
		rcu_read_unlock();
		cond_resched();
	}
	return false;
}

/* The current task has just read /proc/kallsyms to its end.  This sleeps. */
void jf_tell_recorder(void)
{
	struct perf_event *event;
	unsigned long next = 0;
	int cookie;

	if (!jf_perf_wants_ksymbols())
		return;
	cookie = jf_sleeping_begin();
	mutex_lock(&current->perf_event_mutex);
	list_for_each_entry(event, &current->perf_event_list, owner_entry)
		if (event->cpu >= 0 && jf_perf_may_tell(event) && fill(event, &next))
			break;
	mutex_unlock(&current->perf_event_mutex);
	jf_sleeping_end(cookie);
}
