// SPDX-License-Identifier: GPL-2.0
/*
 * Remove the regions (registered ranges of generated code) that a third party, which means any
 * module other than jitframe, has failed to unregister: when its code turns out to have been freed,
 * and when the module is unloaded.
 */
#include <linux/module.h>
#include <linux/ratelimit.h>
#include <linux/uaccess.h>

#include "api/api.h"
#include "registry/registry.h"

/*
 * A region is stale if a third party freed its code and left it registered.
 *
 * The unwinders would apply such a region's rows to the next code at that address, and would mark
 * the walk reliable.  So the region is removed as soon as we have proof that its code is gone, and
 * the log names the module at fault.  The fault isn't in jitframe's own tracking of the kernel's
 * code, so none of jitframe's features is turned off.
 */

#define ADVICE	"Its author must call jitframe_unregister() before freeing code."

static bool may_log(void)
{
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 50);

	return __ratelimit(&limit);
}

/*
 * Remove every third party's region that overlaps the @size bytes at @start, where the kernel has
 * put code of @new_kind.  This may be called in any context but NMI.
 *
 * The caller must keep the kernel's code from being freed until this returns.  Otherwise a third
 * party could be given the address meanwhile, and would lose a region that is valid.  Our ftrace
 * handlers and the module notifier meet that rule because they run in the task that is still
 * creating the code.  A scan of existing code holds a reference to the code that it visits, or the
 * lock that freeing that code needs.
 */
void jf_evict_third_parties(unsigned long start, size_t size, const char *new_kind)
{
	const unsigned long last = start + size - 1;
	char owner[MODULE_NAME_LEN];
	struct jf_region *region;

	while (size && start <= last && (region = jf_registry_get_first(start, last))) {
		/*
		 * jf_registry_evict() fails if jitframe_update() has just replaced the region with
		 * a copy.  "start" is then unchanged, so the next iteration finds that copy.
		 */
		if (region->owner == THIS_MODULE)
			start = jf_region_end(region);
		else if (jf_registry_evict(region, owner) && may_log())
			pr_warn("%s left a stale %s region where the kernel has put %s code; removed it. %s\n",
				owner, jf_region_kind(region), new_kind, ADVICE);
		jf_region_put(region);
	}
}

/*
 * The audit, which is the periodic check of all regions, calls this for another module's @region.
 * The region's memory was mapped when jitframe_register() checked it, so if it is unmapped now, the
 * code has been freed, and we remove @region.  An owner that unregistered @region before freeing
 * the memory isn't blamed, because jf_registry_evict() then fails.
 *
 * Memory that is full of traps proves nothing here: the owner may be about to write the code.
 */
void jf_evict_if_unmapped(struct jf_region *region)
{
	char owner[MODULE_NAME_LEN];
	u8 byte;

	if (copy_from_kernel_nofault(&byte, (void *)region->start, sizeof(byte)) &&
	    jf_registry_evict(region, owner) && may_log())
		pr_warn("%s left a stale %s region in memory that is unmapped; removed it. %s\n",
			owner, jf_region_kind(region), ADVICE);
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	unsigned int left;

	if (state != MODULE_STATE_GOING || module == THIS_MODULE)
		return NOTIFY_DONE;
	left = jf_registry_remove_all(module);
	if (left)
		pr_warn("%s is unloading with %u regions still registered; removed them\n",
			module->name, left);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

void jf_owners_start(void)
{
	register_module_notifier(&module_notifier);
}

void jf_owners_stop(void)
{
	unregister_module_notifier(&module_notifier);
}
