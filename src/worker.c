// SPDX-License-Identifier: GPL-2.0
/* What a birth or a death leaves for a context that can sleep. */
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/config.h"
#include "derive.h"
#include "registry.h"
#include "symbols.h"
#include "worker.h"

/* Symbols wait this long, so that a burst of births shares one wake-up. */
#define SYMBOL_DELAY	(HZ / 50)

/* A region is on one list at most.  The first two hold a reference to it. */
static LLIST_HEAD(to_derive);
static LLIST_HEAD(to_publish);
static LLIST_HEAD(to_bury);

static void drain(struct llist_head *list, void (*handle)(struct jf_region *region))
{
	struct jf_region *region, *next;

	llist_for_each_entry_safe(region, next, llist_reverse_order(llist_del_all(list)), todo) {
		handle(region);
		cond_resched();
	}
}

static void publish(struct jf_region *region)
{
	if (!(region->flags & JITFRAME_LISTED) && jf_registry_holds(region))
		region->symbol = jf_symbol_publish(region);
	jf_region_put(region);
}

static void derive(struct jf_region *region)
{
	if (jf_registry_holds(region))
		jf_derive_deferred(region);
	/* If that failed, the region stays, and still needs its symbol. */
	publish(region);
}

static void bury(struct jf_region *region)
{
	jf_symbol_withdraw(region->symbol);
	kvfree_rcu(region, rcu);
}

static void work_function(struct work_struct *work)
{
	drain(&to_derive, derive);
	drain(&to_bury, bury);
	drain(&to_publish, publish);
}

static DECLARE_DELAYED_WORK(work, work_function);

/* Finish @region, which has just entered the registry. */
void jf_worker_adopt(struct jf_region *region, bool derive)
{
	if (!derive && (region->flags & JITFRAME_LISTED))
		return;

	refcount_inc(&region->refs);
	if (derive) {
		llist_add(&region->todo, &to_derive);
		mod_delayed_work(JF_WORKQUEUE, &work, 0);
	} else {
		llist_add(&region->todo, &to_publish);
		queue_delayed_work(JF_WORKQUEUE, &work, SYMBOL_DELAY);
	}
}

/* Free @region, which has a symbol and no references. */
void jf_worker_bury(struct jf_region *region)
{
	llist_add(&region->todo, &to_bury);
	queue_delayed_work(JF_WORKQUEUE, &work, SYMBOL_DELAY);
}

/* Wait for the work queued so far, and for what that queues in turn. */
void jf_worker_flush(void)
{
	flush_delayed_work(&work);
	flush_delayed_work(&work);
}
