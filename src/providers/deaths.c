// SPDX-License-Identifier: GPL-2.0
/*
 * Remove the regions of the kernel's own generated code when the kernel frees that code (its
 * death), and notice when a death has been missed.
 *
 * Two things prove that a death was missed: the kernel puts new code where a region still is, or a
 * region's memory turns out to be freed.  The unwinder would apply such a stale region's rows to
 * the wrong code, and would mark the walk reliable.  So after one missed death we turn off that
 * whole kind of code, and remove all its regions.
 */
#include <linux/uaccess.h>
#include <linux/workqueue.h>
#include <arch/layout.h>

#include "api/api.h"
#include "base/features.h"
#include "base/stats.h"
#include "compat/modules.h"
#include "providers/providers.h"
#include "registry/registry.h"
#include "watch/watch.h"

#define ADVICE	"; reload jitframe and run \"jitframe verify\""

/* The addresses of the load-time self-test's code, whose deaths it wants to see reported. */
static struct tracker {
	unsigned long addr;
	unsigned long sites;	/* a bit for each enum jf_site that has reported the death */
} trackers[JF_NR_TRACKERS];

/*
 * The handler of @site calls this when the kernel is about to free the @size bytes at @start.  It
 * removes all our regions that touch those bytes.  Any context but NMI.
 */
void jf_report_death(enum jf_site site, unsigned long start, size_t size)
{
	struct tracker *tracker;

	jitframe_unregister_range(THIS_MODULE, start, size);
	for (tracker = trackers; tracker < trackers + JF_NR_TRACKERS; tracker++)
		if (unlikely(READ_ONCE(tracker->addr) - start < size))
			set_bit(site, &tracker->sites);
}

/*
 * For the load-time self-test: start to record, in trackers[@index], which sites report the death
 * of the code at @addr.  That code must not be freed before this returns.
 */
void jf_track_death(unsigned int index, unsigned long addr)
{
	WRITE_ONCE(trackers[index].addr, addr);
	xchg(&trackers[index].sites, 0);
}

/* Has @site reported the death of the code that trackers[@index] follows? */
bool jf_death_was_reported(unsigned int index, enum jf_site site)
{
	return test_bit(site, &trackers[index].sites);
}

/*
 * Return the feature to which @region, one of our own, belongs.  Most kinds have a feature of the
 * same name.  The XDP dispatcher and other BPF symbols go with the trampolines, except for a
 * program's FineIBT preamble.
 */
static enum jf_feature feature_of(const struct jf_region *region)
{
	unsigned int index;

	for (index = 0; BIT(index) & JF_KINDS; index++)
		if (!strcmp(jf_region_kind(region), jf_features[index].name))
			return BIT(index);
	return jf_is_preamble(jf_region_name(region)) ? JF_PROGRAMS : JF_TRAMPOLINES;
}

/*
 * Go through the regions that touch the addresses @start to @last, inclusive.  Remove each of our
 * own for which @matches returns true.  Pass each region of another module to @visit_others, if
 * that is not NULL.  No lock is held while the callbacks run.
 */
static void remove_matching(unsigned long start, unsigned long last,
			    bool (*matches)(const struct jf_region *region),
			    void (*visit_others)(struct jf_region *region))
{
	struct jf_region *region;

	while (start <= last && (region = jf_registry_get_first(start, last))) {
		start = jf_region_end(region);
		if (region->owner == THIS_MODULE && matches(region))
			jitframe_unregister_range(THIS_MODULE, region->start, 1);
		else if (region->owner != THIS_MODULE && visit_others)
			visit_others(region);
		jf_region_put(region);
	}
}

static bool kind_is_off(const struct jf_region *region)
{
	cond_resched();
	return !jf_has(feature_of(region));
}

/* Remove all the regions whose kind of code has been turned off.  This sleeps. */
void jf_drop_disabled_kinds(void)
{
	remove_matching(0, ULONG_MAX, kind_is_off, NULL);
}

static void drop_function(struct work_struct *work)
{
	jf_drop_disabled_kinds();
}

static DECLARE_WORK(drop_work, drop_function);

/*
 * @region has outlived its code, and @evidence tells the operator how we know.  Turn off the
 * region's kind, and have a worker remove that kind's other regions.  Always returns true, so that
 * remove_matching() removes @region itself.
 */
static bool report_missed_death(const struct jf_region *region, const char *evidence)
{
	/*
	 * During rmmod the sites are no longer traced, so missed deaths are expected.  They do no
	 * harm, because the unwinder has already stopped using the regions.
	 */
	if (!jf_sites_are_live())
		return true;
	jf_count(JF_MISSED_DEATHS);
	jf_turn_off(feature_of(region), "the freeing of code went unreported (%s)" ADVICE,
		    evidence);
	queue_work(JF_WORKQUEUE, &drop_work);
	return true;
}

static bool report_overwritten(const struct jf_region *region)
{
	return report_missed_death(region, "new code overlaps its region");
}

/*
 * The kernel has put code of @new_kind in the @size bytes at @start, so every region there is
 * stale.  Remove them all, whoever owns them.  Any context but NMI.
 */
void jf_evict(unsigned long start, size_t size, const char *new_kind)
{
	jf_evict_third_parties(start, size, new_kind);
	if (size)
		remove_matching(start, start + size - 1, report_overwritten, NULL);
}

/*
 * Does the memory at @addr hold no code?  The kernel either unmaps freed code, or fills it with
 * trap instructions.  Patching live code also writes a trap, but only one, so require eight bytes
 * of them.
 */
bool jf_is_freed(unsigned long addr)
{
	u8 code[8];
	u32 offset = 0;

	if (copy_from_kernel_nofault(code, (void *)addr, sizeof(code)))
		return true;
	while (offset < sizeof(code) && jf_is_trap(code + offset))
		offset += JF_INSN_ALIGN;
	return offset == sizeof(code);
}

/*
 * If the memory of @region has been freed, report the missed death and return true.
 *
 * Memory that is allocated but not yet written is full of traps too.  So check only a region whose
 * rows were derived from its code, which shows that the code was once there.
 */
static bool was_freed(const struct jf_region *region)
{
	cond_resched();
	if (region->code == JITFRAME_CODE_PLAIN || !region->rows->base ||
	    !jf_is_freed(region->start))
		return false;
	/*
	 * The code may have died normally since we took our reference to @region.  A site reports a
	 * death before the memory is freed, so in that case @region has left the registry by now.
	 */
	return jf_registry_holds(region) &&
	       report_missed_death(region, "its region's memory is free");
}

static void check_third_party(struct jf_region *region)
{
	cond_resched();
	jf_evict_if_unmapped(region);
}

/*
 * For an audit: remove our regions whose memory has been freed, and other modules' regions whose
 * memory is unmapped.  This sleeps, and takes none of the kernel's mutexes.
 */
void jf_evict_freed(void)
{
	remove_matching(0, ULONG_MAX, was_freed, check_third_party);
}

static void evict_under_module(unsigned long start, size_t size)
{
	jf_evict(start, size, "module");
}

/*
 * Modules and generated code are allocated from the same range of addresses, so a new module's text
 * may land on a stale region.  Remove any such region before the module runs.
 */
static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_COMING)
		jf_each_module_text(module, evict_under_module);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

void jf_deaths_start(void)
{
	register_module_notifier(&module_notifier);
}

/* Call this after jf_sites_stop() and jf_scans_stop(), so that nothing queues drop_work again. */
void jf_deaths_stop(void)
{
	unregister_module_notifier(&module_notifier);
	cancel_work_sync(&drop_work);
}
