// SPDX-License-Identifier: GPL-2.0
/*
 * Prepare a "perf record" that is just starting, so that its report names all generated code.
 *
 * perf record opens its events, reads /proc/kallsyms to the end to learn about BPF trampolines, and
 * only then starts sampling.  So when a task reaches the end of that file, we check whether it is
 * such a recorder.  If so, we write the records of perf_maps.c into its ring buffers, and mark its
 * events as prepared.  From then on registry/perf.c tells those events of every change.
 */
#include <linux/smp.h>

#include "compat/kallsyms.h"
#include "hook/hook.h"
#include "registry/followed.h"
#include "registry/perf.h"
#include "registry/registry.h"
#include "watch/watch.h"

/*
 * perf isn't draining its ring buffers yet, and its first samples must find room.  So fill at most
 * 1/SHARE_OF_RING of each buffer, and at most MAX_ROOM bytes of all buffers together.
 */
#define SHARE_OF_RING	4
#define MAX_ROOM	SZ_4M

/* A prepared perf has no name for code that the registry lacks, so the registry must be whole. */
#define NEEDED_FEATURES	(JF_PERF | JF_KINDS | JF_SCAN_PROGRAMS | JF_SCAN_TRAMPOLINES | \
			 JF_SCAN_FTRACE | JF_SCAN_KPROBES)

/* Is @event a per-CPU event in which perf receives side-band records such as PERF_RECORD_MMAP? */
static bool is_tracking(const struct perf_event *event)
{
	return event->attr.mmap && event->cpu >= 0 && !event->attr.write_backward &&
	       jf_perf_may_tell(event);
}

/*
 * Our records must come before the first sample.  After that sample, perf has /proc/kcore's maps,
 * and the records would delete the maps of the modules permanently.  perf enables its dummy event
 * early, but that event takes no samples.
 */
static bool may_have_sampled(const struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;

	if (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY)
		return false;
	return READ_ONCE(leader->state) > PERF_EVENT_STATE_OFF || leader->total_time_enabled;
}

/*
 * To decode a hardware trace, perf reads the bytes of generated code through its maps of
 * /proc/kcore, so those maps must stay.  "perf record --kcore" sets attr.text_poke.
 */
static bool needs_kcore(struct perf_event *event)
{
	return event->attr.text_poke || has_aux(event);
}

/*
 * If the current task is a recorder that can be prepared, return its first tracking event.  It must
 * have a tracking event for every CPU, because code is announced on the CPU that creates the code.
 */
static struct perf_event *find_recorder(void)
{
	struct perf_event *event, *first = NULL;
	bool suitable = true;
	cpumask_var_t cpus;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return NULL;
	jf_for_each_own_event(event) {
		suitable &= !jf_perf_is_marked(event) && !may_have_sampled(event) &&
			    !needs_kcore(event);
		if (is_tracking(event)) {
			cpumask_set_cpu(event->cpu, cpus);
			first = first ?: event;
		}
	}
	suitable &= cpumask_subset(cpu_online_mask, cpus);
	free_cpumask_var(cpus);
	return suitable ? first : NULL;
}

/*
 * Return the tracking event whose ring buffer is to be used after @event's, or NULL.  The events
 * of one CPU share a ring buffer, so take one event for each CPU, in order of CPU.
 *
 * perf orders the records of different ring buffers by their times.  If the records have no times,
 * only one ring buffer can be used.
 */
static struct perf_event *next_ring(const struct perf_event *event)
{
	struct perf_event *next;

	if (!event->attr.sample_id_all || !(event->attr.sample_type & PERF_SAMPLE_TIME))
		return NULL;
	jf_for_each_own_event(next)
		if (is_tracking(next) && next->cpu > event->cpu && cpu_online(next->cpu))
			return next;
	return NULL;
}

struct message {
	struct perf_event *event;
	const struct jf_perf_record *record;
};

/* An event's ring buffer may be written only on the event's CPU, so fill() runs this there. */
static void deliver(void *data)
{
	const struct message *message = data;

	jf_perf_write(message->event, message->record);
}

/*
 * Write the records from @next up to @end into @event's ring buffer, until @share bytes of it are
 * used.  Returns the first record that wasn't written.
 */
static const void *fill(struct perf_event *event, ssize_t share, const void *next, const void *end)
{
	struct message message = { event };

	while (share > 0 && next < end) {
		message.record = next;
		if (smp_call_function_single(event->cpu, deliver, &message, true))
			break;
		next += message.record->header.size;
		share -= message.record->header.size + event->id_header_size;
		cond_resched();
	}
	/*
	 * The clocks of two CPUs may differ by a tick.  Wait, so that the next record on any CPU
	 * has a later time than these records.
	 */
	schedule_timeout_uninterruptible(2);
	return next;
}

/*
 * A region that is born while fill() sleeps is in none of the records, and is announced before the
 * events are marked.  So once they are marked, announce the regions born since @time again.
 */
static void repeat_births(u64 time)
{
	const struct jf_region *region;

	/*
	 * Order the events' marks before the reads of the registry.  Pairs with the barrier in
	 * jf_perf_announce(), so either that function sees a mark or this loop sees the region.
	 */
	smp_mb();
	rcu_read_lock();
	for (region = jf_registry_next(0); region; region = jf_registry_next(jf_region_end(region)))
		if (region->born >= time)
			jf_perf_repeat(region);
	rcu_read_unlock();
}

static void prepare(struct perf_event *first)
{
	const size_t share = jf_perf_ring_size(first) / SHARE_OF_RING;
	struct perf_event *event;
	const void *next, *end;
	size_t room = 0;
	void *records;
	u64 began;

	for (event = first; event && room < MAX_ROOM; event = next_ring(event))
		room += share;
	room = min_t(size_t, room, MAX_ROOM);
	if (!room || (first->hw.target && !jf_follow_own_recording(first->cpu)))
		return;
	records = kvmalloc(room, GFP_KERNEL);
	if (!records)
		return;

	began = ktime_get_mono_fast_ns();
	next = records;
	end = records + jf_perf_correct_maps(records, room);
	for (event = first; event && next < end; event = next_ring(event))
		next = fill(event, share, next, end);
	if (end != records) {
		jf_for_each_own_event(event)
			if (is_tracking(event))
				jf_perf_mark(event);
		repeat_births(began);
	}
	kvfree(records);
}

/* Called when the current task has read /proc/kallsyms to the end.  This may sleep. */
void jf_prepare_recorder(void)
{
	struct perf_event *first;
	int cookie;

	if (!jf_perf_wants_ksymbols() || !jf_has(NEEDED_FEATURES & ~JF_CPU_LACKS))
		return;
	cookie = jf_sleeping_begin();
	mutex_lock(&current->perf_event_mutex);
	first = find_recorder();
	if (first && jf_shows_addresses(current_cred()))
		prepare(first);
	mutex_unlock(&current->perf_event_mutex);
	jf_sleeping_end(cookie);
}
