// SPDX-License-Identifier: GPL-2.0
/*
 * Deferred analysis.  If a region's rows (its unwind table) can't be derived while it is being
 * registered, because the code is large or memory is short, the region gets one unknown row and is
 * queued here.  A work item derives the rows, and retries while memory is short.
 */
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/workqueue.h>

#include "api/api.h"
#include "registry/registry.h"

#define RETRY_DELAY	(HZ / 4)

/* The waiting regions.  The queue holds a reference to each region and to its memory cgroup. */
static LLIST_HEAD(queue);

static void work_function(struct work_struct *unused);
static DECLARE_DELAYED_WORK(work, work_function);

static int derive(struct jf_region *region)
{
	struct mem_cgroup *old = set_active_memcg(region->memcg);
	int err;

	/*
	 * One work item serves all regions.  __GFP_NORETRY makes the allocation fail quickly if
	 * this region's cgroup is at its limit, so that the other regions don't have to wait.
	 */
	err = jf_derive_deferred(region, region->memcg ? GFP_KERNEL_ACCOUNT | __GFP_NORETRY :
							 GFP_KERNEL);
	set_active_memcg(old);
	return err;
}

static void work_function(struct work_struct *unused)
{
	struct jf_region *region, *next;

	llist_for_each_entry_safe(region, next, llist_reverse_order(llist_del_all(&queue)), todo) {
		if (jf_registry_holds(region) && derive(region) == -ENOMEM) {
			llist_add(&region->todo, &queue);
			queue_delayed_work(JF_WORKQUEUE, &work, RETRY_DELAY);
		} else {
			mem_cgroup_put(region->memcg);
			jf_region_put(region);
		}
		cond_resched();
	}
}

/*
 * Queue @region for analysis.  Call this at most once for a region, from the task that allocated
 * it, with the @gfp of that allocation.  With __GFP_ACCOUNT, the analysed copy is charged to that
 * task's memory cgroup too.
 */
void jf_worker_derive(struct jf_region *region, gfp_t gfp)
{
	refcount_inc(&region->refs);
	region->memcg = gfp & __GFP_ACCOUNT ? get_mem_cgroup_from_mm(NULL) : NULL;
	llist_add(&region->todo, &queue);
	mod_delayed_work(JF_WORKQUEUE, &work, 0);
}

/* Wait until each queued region has been tried once.  If memory is short, some may stay queued. */
void jf_worker_flush(void)
{
	flush_delayed_work(&work);
}

/*
 * Stop the work item, and empty the queue.  Call this after all regions have been removed from the
 * registry, so that work_function() only drops the queue's references.
 */
void jf_worker_stop(void)
{
	cancel_delayed_work_sync(&work);
	work_function(NULL);
}
