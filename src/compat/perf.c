// SPDX-License-Identifier: GPL-2.0
/* Use private structures of perf, to write a PERF_RECORD_KSYMBOL to one chosen event. */
#include "compat/imports.h"
#include "compat/perf.h"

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
 * Write a PERF_RECORD_KSYMBOL to @event and to no other event.  The record says that the @size
 * bytes at @start are called @name or, if @gone is true, that this symbol has been removed.  perf
 * copies @name in multiples of 8 bytes, so the caller must pad it with zeros to such a length.
 */
void jf_perf_write_ksymbol(struct perf_event *event, u64 start, u32 size, bool gone,
			   const char *name)
{
	/* This must match struct perf_ksymbol_event, which is private to kernel/events/core.c. */
	struct {
		const char *name;
		int name_size;
		struct {
			struct perf_event_header header;
			u64 start;
			u32 size;
			u16 type;
			u16 flags;
		} record;
	} data = {
		.name = name,
		.name_size = ALIGN(strlen(name) + 1, sizeof(u64)),
		.record = {
			.header.type = PERF_RECORD_KSYMBOL,
			.start = start,
			.size = size,
			.type = PERF_RECORD_KSYMBOL_TYPE_OOL,
			.flags = gone ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0,
		},
	};

	data.record.header.size = sizeof(data.record) + data.name_size;
	jf_call(perf_event_ksymbol_output)(event, &data);
}
