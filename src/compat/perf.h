/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to the unexported code that writes perf's side-band records.  jitframe uses it to tell
 * perf the names of generated code.
 */
#ifndef _JF_COMPAT_PERF_H
#define _JF_COMPAT_PERF_H

#include "compat/imports.h"

/*
 * A side-band record, in the format of <uapi/linux/perf_event.h>.  The union holds the first 16
 * bytes after the header, for each type of record that jitframe writes.  header.size says how much
 * of @tail is used, and must be a multiple of 8.
 */
struct jf_perf_record {
	struct perf_event_header header;
	union {
		struct {	/* PERF_RECORD_KSYMBOL.  @tail has the name. */
			u64 start;
			u32 size;
			u16 type;
			u16 flags;
		} symbol;
		struct {	/* PERF_RECORD_MMAP.  @tail has the size, offset and name. */
			u32 pid;
			u32 tid;
			u64 start;
		} map;
		struct {	/* PERF_RECORD_TEXT_POKE.  @tail is not used. */
			u64 addr;
			u16 old_size;
			u16 new_size;
			u8 bytes[4];
		} poke;
	};
	char tail[KSYM_NAME_LEN];
};

#define JF_PERF_HEAD		offsetof(struct jf_perf_record, tail)
/* jf_perf_write() appends up to this many words to a record, for attr.sample_id_all. */
#define JF_PERF_ID_WORDS	6

/* Iterate over the events that the current task has opened.  Hold current->perf_event_mutex. */
#define jf_for_each_own_event(event) \
	list_for_each_entry(event, &current->perf_event_list, owner_entry)

typedef void (*jf_perf_visitor_t)(struct perf_event *event, void *data);

/* Return true if any perf event in the system has asked for PERF_RECORD_KSYMBOL records. */
static inline bool jf_perf_wants_ksymbols(void)
{
	return atomic_read(jf_kernel.nr_ksymbol_events);
}

/*
 * Call @visit for the perf events that would get a side-band record now: those of this CPU and
 * those of the current task.  @visit runs under rcu_read_lock(), with preemption disabled.
 */
static inline void jf_each_perf_event(jf_perf_visitor_t visit, void *data)
{
	jf_call(perf_iterate_sb)(visit, data, NULL);
}

/*
 * jf_perf_mark() sets one bit of jitframe's own in a perf event, and the bit is freed with the
 * event.  It is kept in a field of the event's perf_event_attr that perf_copy_attr() requires to be
 * zero, so user space can't set it.  The kernel makes no other use of that field.
 */
static inline void jf_perf_mark(struct perf_event *event)
{
	WRITE_ONCE(event->attr.__reserved_2, 1);
}

static inline bool jf_perf_is_marked(const struct perf_event *event)
{
	return READ_ONCE((event->parent ?: event)->attr.__reserved_2);
}

bool jf_each_perf_event_of(const struct task_struct *task, jf_perf_visitor_t visit, void *data);
size_t jf_perf_ring_size(const struct perf_event *event);
void jf_perf_write(struct perf_event *event, const struct jf_perf_record *record);

#endif /* _JF_COMPAT_PERF_H */
