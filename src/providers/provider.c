// SPDX-License-Identifier: GPL-2.0
/*
 * What the built-in providers share.  A birth that can't be recorded on the
 * spot is made up for by another scan; until then its code is unknown.
 */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "api/api.h"
#include "compat/kernel.h"
#include "base/creator.h"
#include "providers/provider.h"
#include "base/stats.h"

#define RESCAN_DELAY	(HZ / 4)

/* Trampolines come first: the scan of the packs steps over their regions. */
static const struct jf_provider *const providers[] = {
	&jf_bpf_trampoline_provider,
	&jf_bpf_prog_provider,
	&jf_ftrace_provider,
	&jf_kprobes_provider,
};

void jf_providers_scan(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->scan();
}

static void rescan(struct work_struct *work)
{
	if (!jf_ftrace_is_dead())
		jf_providers_scan();
}

static DECLARE_DELAYED_WORK(scan_work, rescan);

void jf_providers_missed(void)
{
	if (queue_delayed_work(JF_WORKQUEUE, &scan_work, RESCAN_DELAY))
		jf_count(JF_RESCANS);
}

/* Choose how to allocate.  Returns false, after arranging a scan, if we can't. */
bool jf_provider_gfp(enum jf_occasion occasion, gfp_t *gfp)
{
	*gfp = occasion == JF_IN_SCAN ? GFP_KERNEL : GFP_NOWAIT;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		return true;
	jf_providers_missed();
	return false;
}

static int add(const struct jitframe_desc *desc, enum jf_occasion occasion, gfp_t gfp)
{
	bool unprivileged = desc->code == JITFRAME_CODE_BPF_PROG &&
			    !(desc->flags & JITFRAME_LISTED);

	if (occasion == JF_AT_BIRTH)
		return jf_register(desc, JF_AMEND, jf_current_creator(), gfp | __GFP_ACCOUNT);
	return jf_register(desc, JF_AMEND, unprivileged ? JF_ANY_USER : JF_PRIVILEGED, gfp);
}

/*
 * A birth has the last word on its code, and a scan adds only what's missing.
 * Returns whether the region was added.
 */
bool jf_provide(struct jitframe_desc *desc, enum jf_occasion occasion)
{
	struct jitframe_info known;
	gfp_t gfp;
	int err;

	if (occasion != JF_AT_BIRTH && !jitframe_query(desc->start, &known))
		return false;

	desc->owner = THIS_MODULE;
	err = jf_provider_gfp(occasion, &gfp) ? add(desc, occasion, gfp) : -ENOMEM;
	if (err != -ENOMEM)
		return !err;

	/* The region that this was to replace would make the scan pass it by. */
	if (occasion == JF_AT_BIRTH)
		jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	jf_providers_missed();
	return false;
}

void jf_providers_watch(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(providers); i++)
		providers[i]->watch();
}

void jf_providers_flush(void)
{
	flush_delayed_work(&scan_work);
}

/* After the sites have stopped. */
void jf_providers_stop(void)
{
	cancel_delayed_work_sync(&scan_work);
}
