// SPDX-License-Identifier: GPL-2.0
/* The queue of regions whose analysis had to wait. */
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/workqueue.h>

#include "api/api.h"
#include "registry/registry.h"

#define RETRY_DELAY	(HZ / 4)

/* It holds a reference to each region, and to the region's memory cgroup. */
static LLIST_HEAD(queue);

static void work_function(struct work_struct *unused);
static DECLARE_DELAYED_WORK(work, work_function);

static int derive(struct jf_region *region)
{
	struct mem_cgroup *old = set_active_memcg(region->memcg);
	int err;

	/* A cgroup at its limit must not hold up the others' regions. */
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

/* At most once for a region, in the task that allocated it with @gfp. */
void jf_worker_derive(struct jf_region *region, gfp_t gfp)
{
	refcount_inc(&region->refs);
	region->memcg = gfp & __GFP_ACCOUNT ? get_mem_cgroup_from_mm(NULL) : NULL;
	llist_add(&region->todo, &queue);
	mod_delayed_work(JF_WORKQUEUE, &work, 0);
}

/* Give each waiting region one try. */
void jf_worker_flush(void)
{
	flush_delayed_work(&work);
}

/* After the last region has been removed. */
void jf_worker_stop(void)
{
	cancel_delayed_work_sync(&work);
	work_function(NULL);
}
