// SPDX-License-Identifier: GPL-2.0
/*
 * What the built-in providers share.  A birth that can't be recorded on the
 * spot is made up for by another scan; until then its code is unknown.
 */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "api/api.h"
#include "api/check.h"
#include "base/creator.h"
#include "base/stats.h"
#include "compat/ftrace.h"
#include "providers/provider.h"

#define RESCAN_DELAY	(HZ / 4)

static void (*scan_all)(void) __ro_after_init;

static void rescan(struct work_struct *work)
{
	if (!jf_ftrace_is_dead())
		scan_all();
}

static DECLARE_DELAYED_WORK(scan_work, rescan);

void jf_rescan_later(void)
{
	if (queue_delayed_work(JF_WORKQUEUE, &scan_work, RESCAN_DELAY))
		jf_count(JF_RESCANS);
}

/* Choose how to allocate.  Returns false, after arranging a scan, if we can't. */
bool jf_provider_gfp(enum jf_context context, gfp_t *gfp)
{
	*gfp = context == JF_IN_SCAN ? GFP_KERNEL : GFP_NOWAIT;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		return true;
	jf_rescan_later();
	return false;
}

static int add(const struct jitframe_desc *desc, enum jf_context context, gfp_t gfp)
{
	bool unprivileged = desc->code == JITFRAME_CODE_BPF_PROG &&
			    !(desc->flags & JITFRAME_LISTED);
	int err;

	/* Sandboxes make filters often.  The name is ours, and the JIT has just given the range. */
	if (context == JF_AT_BIRTH && unprivileged)
		err = jf_check_code(desc->owner, desc->size, desc->code);
	else
		err = jf_check_desc(desc);
	if (err)
		return err;

	if (context == JF_AT_BIRTH)
		return jf_register(desc, JF_AMEND, jf_current_creator(), gfp | __GFP_ACCOUNT);
	return jf_register(desc, JF_AMEND, unprivileged ? JF_ANY_USER : JF_PRIVILEGED, gfp);
}

/*
 * Add a region.  A birth amends one that is there already; a scan adds only what is missing.
 * Returns whether the region was added.
 */
bool jf_provide(struct jitframe_desc *desc, enum jf_context context)
{
	struct jitframe_info known;
	gfp_t gfp;
	int err;

	if (context != JF_AT_BIRTH && !jitframe_query(desc->start, &known))
		return false;

	desc->owner = THIS_MODULE;
	err = jf_provider_gfp(context, &gfp) ? add(desc, context, gfp) : -ENOMEM;
	if (err != -ENOMEM)
		return !err;

	/* The region that this was to replace would make the scan pass it by. */
	if (context == JF_AT_BIRTH)
		jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	jf_rescan_later();
	return false;
}

/* Before any handler can run. */
void jf_rescan_init(void (*scan)(void))
{
	scan_all = scan;
}

void jf_rescan_flush(void)
{
	flush_delayed_work(&scan_work);
}

/* After the sites have stopped. */
void jf_rescan_stop(void)
{
	cancel_delayed_work_sync(&scan_work);
}
