// SPDX-License-Identifier: GPL-2.0
/*
 * The deaths of the kernel's own generated code, and the signs that one was missed: new code
 * in a region's place, or freed memory there.  Neither sign can have another cause.  A stale
 * row would be trusted and wrong, so one missed death turns its whole kind off.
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

static struct witness {
	unsigned long addr;
	unsigned long sites;
} witnesses[JF_NR_WITNESSES];

void jf_report_death(enum jf_site site, unsigned long start, size_t size)
{
	struct witness *witness;

	jitframe_unregister_range(THIS_MODULE, start, size);
	for (witness = witnesses; witness < witnesses + JF_NR_WITNESSES; witness++)
		if (unlikely(READ_ONCE(witness->addr) - start < size))
			set_bit(site, &witness->sites);
}

/* The code at @addr must live until this returns. */
void jf_witness_start(unsigned int witness, unsigned long addr)
{
	WRITE_ONCE(witnesses[witness].addr, addr);
	xchg(&witnesses[witness].sites, 0);
}

bool jf_witness_saw(unsigned int witness, enum jf_site site)
{
	return test_bit(site, &witnesses[witness].sites);
}

static enum jf_feature feature_of(const struct jf_region *region)
{
	unsigned int index;

	for (index = 0; BIT(index) & JF_KINDS; index++)
		if (!strcmp(jf_region_kind(region), jf_features[index].name))
			return BIT(index);
	return jf_is_preamble(jf_region_name(region)) ? JF_PROGRAMS : JF_TRAMPOLINES;
}

/*
 * Remove those of our regions from @start to @last for which @must_go returns true.  Third
 * parties' regions are passed to @visit_others instead, unless that is NULL.
 */
static void sweep(unsigned long start, unsigned long last,
		  bool (*must_go)(const struct jf_region *region),
		  void (*visit_others)(struct jf_region *region))
{
	struct jf_region *region;

	while (start <= last && (region = jf_registry_get_first(start, last))) {
		start = jf_region_end(region);
		if (region->owner == THIS_MODULE && must_go(region))
			jitframe_unregister_range(THIS_MODULE, region->start, 1);
		else if (region->owner != THIS_MODULE && visit_others)
			visit_others(region);
		jf_region_put(region);
	}
}

static bool is_untrusted(const struct jf_region *region)
{
	cond_resched();
	return !jf_has(feature_of(region));
}

/* Remove the regions of the kinds that are off.  It sleeps. */
void jf_drop_untrusted(void)
{
	sweep(0, ULONG_MAX, is_untrusted, NULL);
}

static void drop_function(struct work_struct *work)
{
	jf_drop_untrusted();
}

static DECLARE_WORK(drop_work, drop_function);

static bool distrust(const struct jf_region *region, const char *sign)
{
	/* During rmmod every death goes unseen, and the unwinder no longer asks. */
	if (!jf_sites_are_live())
		return true;
	jf_count(JF_MISSED_DEATHS);
	jf_turn_off(feature_of(region), "a death went unseen, for %s", sign);
	queue_work(JF_WORKQUEUE, &drop_work);
	return true;
}

static bool is_overwritten(const struct jf_region *region)
{
	return distrust(region, "new code was born on top of a living region");
}

/*
 * The kernel has put code of @new_kind in the @size bytes at @start, so every region there is
 * stale, whoever owns it.  It may be called in any context but NMI.
 */
void jf_evict(unsigned long start, size_t size, const char *new_kind)
{
	jf_evict_third_parties(start, size, new_kind);
	if (size)
		sweep(start, start + size - 1, is_overwritten, NULL);
}

/* The kernel unmaps freed code, or fills it with traps.  Patching puts only one there. */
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

/* Only derived rows show that the code was written.  A death comes before the free. */
static bool was_freed(const struct jf_region *region)
{
	cond_resched();
	if (region->code == JITFRAME_CODE_PLAIN || !region->rows->base ||
	    !jf_is_freed(region->start))
		return false;
	return jf_registry_holds(region) &&
	       distrust(region, "the kernel has freed a living region's memory");
}

static void check_third_party(struct jf_region *region)
{
	cond_resched();
	jf_evict_if_unmapped(region);
}

/* For an audit: remove the regions whose memory has been freed.  It sleeps. */
void jf_evict_freed(void)
{
	sweep(0, ULONG_MAX, was_freed, check_third_party);
}

static void evict_under_module(unsigned long start, size_t size)
{
	jf_evict(start, size, "module");
}

/* Modules share their addresses with generated code. */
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

/* After the sites and the scans have stopped. */
void jf_deaths_stop(void)
{
	unregister_module_notifier(&module_notifier);
	cancel_work_sync(&drop_work);
}
