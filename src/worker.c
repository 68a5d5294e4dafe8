// SPDX-License-Identifier: GPL-2.0
/* The queue of regions whose analysis had to wait. */
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "compat/config.h"
#include "derive.h"
#include "registry.h"
#include "worker.h"

/* It holds a reference to each region. */
static LLIST_HEAD(queue);

static void work_function(struct work_struct *work)
{
	struct jf_region *region, *next;

	llist_for_each_entry_safe(region, next, llist_reverse_order(llist_del_all(&queue)), todo) {
		if (jf_registry_holds(region))
			jf_derive_deferred(region);
		jf_region_put(region);
		cond_resched();
	}
}

static DECLARE_WORK(work, work_function);

/* At most once for a region. */
void jf_worker_derive(struct jf_region *region)
{
	refcount_inc(&region->refs);
	llist_add(&region->todo, &queue);
	queue_work(JF_WORKQUEUE, &work);
}

void jf_worker_flush(void)
{
	flush_work(&work);
}
