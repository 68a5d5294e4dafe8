// SPDX-License-Identifier: GPL-2.0
/* Use unexported parts of perf, to write a side-band record to one chosen event. */
#include "compat/imports.h"
#include "compat/perf.h"

/*
 * Call @visit for those perf events that watch @task on the current CPU, whether or not @task is
 * running.  Unlike perf_iterate_sb(), include disabled events, which perf may enable later.  Call
 * this under rcu_read_lock().  Returns false if there is no such event.
 *
 * Before Linux 6.2, task_struct.perf_event_ctxp is an array of contexts, and since then it is one
 * pointer.  The loop handles both.
 */
bool jf_each_perf_event_of(const struct task_struct *task, jf_perf_visitor_t visit, void *data)
{
	struct perf_event_context __rcu *const *contexts = (const void *)&task->perf_event_ctxp;
	const size_t size = sizeof(task->perf_event_ctxp);
	const int cpu = get_cpu();
	struct perf_event *event;
	bool found = false;
	size_t i;

	for (i = 0; i < size / sizeof(*contexts); i++) {
		const struct perf_event_context *context = rcu_dereference(contexts[i]);

		if (!context)
			continue;
		list_for_each_entry_rcu(event, &context->event_list, event_entry) {
			if (event->cpu != cpu || READ_ONCE(event->state) < PERF_EVENT_STATE_OFF)
				continue;
			visit(event, data);
			found = true;
		}
	}
	put_cpu();
	return found;
}

/*
 * Return the size in bytes of the data area of @event's ring buffer.  Returns 0 if @event has no
 * ring buffer, or if the layout of struct perf_buffer can't be read from the kernel's BTF.  The
 * feature JF_SCAN_FILTERS is tested because it is on only if the functions that read BTF were
 * found.  May sleep.
 */
size_t jf_perf_ring_size(const struct perf_event *event)
{
	struct jf_field pages = { "nr_pages", BTF_KIND_INT, sizeof(int) };
	const void *ring;
	size_t size;

	if (!jf_has(JF_SCAN_FILTERS) || !jf_find_fields("perf_buffer", &pages, 1))
		return 0;
	rcu_read_lock();
	ring = rcu_dereference(*(struct perf_buffer __rcu *const *)&event->rb);
	size = ring ? *(const int *)(ring + pages.offset) * PAGE_SIZE : 0;
	rcu_read_unlock();
	return size;
}

/*
 * Store in @words the "struct sample_id" with which <uapi/linux/perf_event.h> ends each of @event's
 * records, and return its size in bytes.  The kernel has functions for this, but their names and
 * arguments have changed within stable series.
 */
static size_t make_sample_id(const struct perf_event *event, u64 words[JF_PERF_ID_WORDS])
{
	const u64 type = event->attr.sample_id_all ? event->attr.sample_type : 0;
	const u64 id = (event->parent ?: event)->id;
	u64 *word = words;

	/* Both of our CPUs are little-endian, so the first of two u32 fields is the low half. */
	if (type & PERF_SAMPLE_TID)
		*word++ = task_tgid_nr_ns(current, event->ns) |
			  (u64)task_pid_nr_ns(current, event->ns) << 32;
	if (type & PERF_SAMPLE_TIME)
		*word++ = event->clock();
	if (type & PERF_SAMPLE_ID)
		*word++ = id;
	if (type & PERF_SAMPLE_STREAM_ID)
		*word++ = event->id;
	if (type & PERF_SAMPLE_CPU)
		*word++ = smp_processor_id();
	if (type & PERF_SAMPLE_IDENTIFIER)
		*word++ = id;
	return (word - words) * sizeof(*word);
}

/* Write @record to @event alone.  Call this on @event's CPU, with preemption off. */
void jf_perf_write(struct perf_event *event, const struct jf_perf_record *record)
{
	struct perf_event_header header = record->header;
	struct perf_output_handle handle;
	struct perf_sample_data scratch;
	u64 id[JF_PERF_ID_WORDS];
	size_t id_size;

	id_size = make_sample_id(event, id);
	header.size += id_size;
	if (jf_call(perf_output_begin)(&handle, &scratch, event, header.size))
		return;
	jf_call(perf_output_copy)(&handle, &header, sizeof(header));
	jf_call(perf_output_copy)(&handle, (const void *)record + sizeof(header),
				  record->header.size - sizeof(header));
	jf_call(perf_output_copy)(&handle, id, id_size);
	jf_call(perf_output_end)(&handle);
}
