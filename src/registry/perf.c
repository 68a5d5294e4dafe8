// SPDX-License-Identifier: GPL-2.0
/*
 * Send PERF_RECORD_KSYMBOL records when a region of generated code is added or removed, so that
 * perf can name the samples in that code.  What an event gets depends on its reader:
 *
 * - A *prepared* event belongs to a "perf record" whose maps hook/recorders.c has corrected.  From
 *   then on that perf knows generated code only from records.  So the event gets a record for every
 *   region, and for every symbol of a module that is loaded during the recording.
 * - Any other event with attr.mmap, such as those of "perf top", gets nothing.  Its perf may have
 *   one map that covers both the region and some modules, and would delete that whole map when it
 *   read that the region is gone.
 * - An event without attr.mmap has a reader that keeps no such maps.  It gets a record for each
 *   region that has no kernel symbol.
 *
 * The kernel's perf_event_ksymbol() is not used.  It writes the record to every event that has
 * attr.ksymbol set, and any user can open such an event on their own task.  An unprivileged user
 * could then install a classic BPF filter and learn its kernel address.  So this file checks each
 * event's privilege before it writes the record.
 */
#include <linux/delay.h>

#include "base/creator.h"
#include "compat/modules.h"
#include "registry/followed.h"
#include "registry/perf.h"

/* While a module's symbols are being sent, let perf empty its ring buffers after this many. */
#define SYMBOLS_PER_PAUSE	128

/*
 * False during module init and exit.  rmmod removes every region although its code stays, and
 * announcing those removals would make a running perf forget the names.
 */
static bool started;

struct announcement {
	struct jf_perf_record record;
	bool has_kernel_symbol;
	bool was_sent;
};

/* Make @record say that the @size bytes at @start have the name that is already in its tail. */
static void finish_symbol(struct jf_perf_record *record, unsigned long start, u32 size)
{
	const size_t length = strlen(record->tail), padded = ALIGN(length + 1, sizeof(u64));

	memset(record->tail + length, 0, padded - length);
	record->header = (struct perf_event_header){
		.type = PERF_RECORD_KSYMBOL,
		.size = JF_PERF_HEAD + padded,
	};
	record->symbol.start = start;
	record->symbol.size = size;
	record->symbol.type = PERF_RECORD_KSYMBOL_TYPE_OOL;
	record->symbol.flags = 0;
}

/* Make @record say that the @size bytes at @start are called @name. */
void jf_perf_symbol(struct jf_perf_record *record, unsigned long start, u32 size, const char *name)
{
	strscpy(record->tail, name, sizeof(record->tail));
	finish_symbol(record, start, size);
}

/* Make a record that has perf delete whichever of its maps contains @addr, if there is one. */
void jf_perf_removal(struct jf_perf_record *record, unsigned long addr)
{
	jf_perf_symbol(record, addr, 0, "");
	record->symbol.flags = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
}

/*
 * The kernel has one symbol for each whole page of kprobes' code.  Return that symbol's name if
 * @region is in such a page, and otherwise NULL.
 */
static const char *kprobe_page_name(const struct jf_region *region)
{
	if (region->owner != THIS_MODULE)
		return NULL;
	if (!strcmp(jf_region_kind(region), JF_KIND_KPROBE_BUFFER))
		return KPROBE_OPTINSN_PAGE_SYM;
	return strcmp(jf_region_kind(region), JF_KIND_KPROBE_SLOT) ? NULL : KPROBE_INSN_PAGE_SYM;
}

/* Make @record name @region's code as /proc/kallsyms does. */
void jf_perf_region(struct jf_perf_record *record, const struct jf_region *region)
{
	const char *page_name = kprobe_page_name(region);

	if (page_name) {
		jf_perf_symbol(record, region->start & PAGE_MASK, PAGE_SIZE, page_name);
		return;
	}
	jf_region_symbol(region, record->tail);
	finish_symbol(record, region->start, region->size);
}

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

/*
 * perf makes a map for a new symbol only if none of its maps contains the symbol's address.  So
 * before a new symbol, send a record that deletes any such map.  That map is out of date: it is of
 * code that has been freed, or is a part of /proc/kcore that had no code when perf started.
 */
static void tell_if_prepared(struct perf_event *event, void *data)
{
	struct announcement *announcement = data;
	struct jf_perf_record *record = &announcement->record;

	if (!jf_perf_is_marked(event) || !READ_ONCE(started) || !jf_perf_may_tell(event))
		return;
	if (!record->symbol.flags) {
		record->symbol.flags = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
		jf_perf_write(event, record);
		record->symbol.flags = 0;
	}
	jf_perf_write(event, record);
	announcement->was_sent = true;
}

static void tell_event(struct perf_event *event, void *data)
{
	const struct announcement *announcement = data;

	if (event->attr.mmap)
		tell_if_prepared(event, data);
	else if (!announcement->has_kernel_symbol && jf_perf_may_tell(event))
		jf_perf_write(event, &announcement->record);
}

static void announce(struct announcement *announcement)
{
	jf_each_perf_event(tell_event, announcement);
	jf_each_followed_event(tell_if_prepared, announcement);
}

/* Tell perf that @region has been added or, with @gone, removed.  Any context except NMI. */
void jf_perf_announce(const struct jf_region *region, bool gone)
{
	struct announcement announcement;

	/* When one kprobe is removed, the symbol of its page stays. */
	if (!jf_perf_wants_ksymbols() || (gone && kprobe_page_name(region)))
		return;
	/*
	 * Order the change to the registry before the reads of the events' marks.  Pairs with the
	 * barrier in repeat_births().
	 */
	smp_mb();
	jf_perf_region(&announcement.record, region);
	if (gone)
		announcement.record.symbol.flags = PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	announcement.has_kernel_symbol = region->flags & JITFRAME_LISTED;
	announce(&announcement);
}

/* Tell the prepared events, and no others, that @region exists. */
void jf_perf_repeat(const struct jf_region *region)
{
	struct announcement announcement = { .has_kernel_symbol = true };

	jf_perf_region(&announcement.record, region);
	announce(&announcement);
}

struct module_news {
	bool gone;
	unsigned int nr_sent;
};

static void announce_symbol(unsigned long start, unsigned long size, const char *name, void *data)
{
	struct announcement announcement = { .has_kernel_symbol = true };
	struct module_news *news = data;

	if (news->gone)
		jf_perf_removal(&announcement.record, start);
	else
		jf_perf_symbol(&announcement.record, start, size, name);
	announce(&announcement);
	if (announcement.was_sent && ++news->nr_sent % SYMBOLS_PER_PAUSE == 0)
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
}

/*
 * Without jitframe, perf names the code of a module that is loaded during a recording by its map of
 * /proc/kcore.  A prepared perf no longer has that map for free memory, so send the module's
 * symbols.
 */
static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct module_news news = { .gone = state == MODULE_STATE_GOING };

	if (state != MODULE_STATE_LIVE && jf_perf_wants_ksymbols())
		jf_each_module_symbol(module, announce_symbol, &news);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

void jf_perf_start(void)
{
	register_module_notifier(&module_notifier);
	WRITE_ONCE(started, true);
}

void jf_perf_stop(void)
{
	WRITE_ONCE(started, false);
	unregister_module_notifier(&module_notifier);
}
