// SPDX-License-Identifier: GPL-2.0
/*
 * Tell a "perf record" that is just starting about the regions (ranges of generated code) that
 * already exist and have no kernel symbol.  Such regions are called unlisted.  Those that are
 * created during the recording are announced by registry/perf.c instead.
 *
 * perf record opens its events, reads /proc/kallsyms to the end to learn about BPF trampolines, and
 * only then starts sampling.  It ignores the symbols that jitframe adds to that file.  So when a
 * task reaches the end of /proc/kallsyms, we write a PERF_RECORD_KSYMBOL for each unlisted region
 * into the ring buffers of that task's perf events.
 */
#include <linux/smp.h>

#include "compat/perf.h"
#include "hook/hook.h"
#include "registry/registry.h"
#include "watch/watch.h"

/*
 * perf isn't draining its ring buffers yet, and its first samples must find room.  So fill at most
 * 1/SHARE_OF_RING of each buffer.  A record is reckoned as its name plus RECORD_OVERHEAD bytes.
 */
#define SHARE_OF_RING	4
#define RECORD_OVERHEAD	96

struct message {
	struct perf_event *event;
	const struct jf_region *region;
};

/* An event's ring buffer may be written only on the event's CPU, so fill() runs this there. */
static void deliver(void *data)
{
	const struct message *message = data;

	jf_perf_tell(message->event, message->region);
}

/*
 * Write a record into @event's ring buffer for each unlisted region from the address *@next
 * upwards, and advance *@next past each.  Returns true if no region is left.  Returns false if our
 * share of this buffer is used up or its CPU is offline, so that the caller goes on with another
 * event.
 */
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

/*
 * Called when the current task has read /proc/kallsyms to the end.  If the task owns per-CPU perf
 * events that may receive PERF_RECORD_KSYMBOL, as perf record does, spread the records of all
 * unlisted regions over their ring buffers.  This may sleep.
 */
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
