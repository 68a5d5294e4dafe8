// SPDX-License-Identifier: GPL-2.0
/*
 * When the providers scan, after the load.
 *
 * A rescan makes up for a birth that was seen but couldn't be recorded.  An audit looks for
 * what wasn't seen at all: it compares the regions with the kernel's lists once a minute.
 */
#include <linux/module.h>
#include <linux/workqueue.h>

#include "base/features.h"
#include "base/stats.h"
#include "providers/providers.h"
#include "registry/registry.h"
#include "watch/watch.h"

#define RESCAN_DELAY	(HZ / 4)
#define AUDIT_PERIOD	(60 * HZ)
/* The kernel lists code just before a site tells of it.  After this long, none is going to. */
#define GRACE		(5 * HZ)
#define MAX_SUSPECTS	32	/* an audit mends any more without counting them */

static void (*scan_all)(void) __ro_after_init;

/* How many rescans were asked for, and how many of those requests a scan has since met. */
static atomic_t requests;
static int requests_met;

/* Code that an audit has added, and whose birth has yet to be seen. */
static struct suspect {
	unsigned long start;
	enum jf_feature feature;
} suspects[MAX_SUSPECTS];
unsigned int jf_nr_suspects;
static unsigned long suspected_at;
static int requests_then;
static bool suspecting;

static unsigned long last_unfinished;

static void rescan(struct work_struct *work);
static void audit(struct work_struct *work);
static void check_unfinished(struct work_struct *work);

static DECLARE_DELAYED_WORK(rescan_work, rescan);
static DECLARE_DEFERRABLE_WORK(audit_work, audit);
static DECLARE_DELAYED_WORK(unfinished_work, check_unfinished);

static void rescan(struct work_struct *work)
{
	int asked = atomic_read(&requests);

	if (jf_sites_are_live())
		scan_all();
	WRITE_ONCE(requests_met, asked);
}

void jf_rescan_later(void)
{
	atomic_inc(&requests);
	if (queue_delayed_work(JF_WORKQUEUE, &rescan_work, RESCAN_DELAY))
		jf_count(JF_RESCANS);
}

void jf_rescan_flush(void)
{
	flush_delayed_work(&rescan_work);
}

static bool is_auditing(void)
{
	return current_work() == &audit_work.work;
}

/* A scan has found no region at @start.  It looks again after this, and then adds one. */
void jf_audit_suspect(unsigned long start, enum jf_feature feature)
{
	if (!is_auditing() || !suspecting || jf_nr_suspects == MAX_SUSPECTS)
		return;
	suspects[jf_nr_suspects] = (struct suspect){ start, feature };
	/* Publish it, and order that before the second look.  Pairs with jf_provide(). */
	xchg(&jf_nr_suspects, jf_nr_suspects + 1);
}

/* The code at @start has a region that no audit added. */
void jf_audit_acquit(unsigned long start)
{
	/* Pairs with xchg() in jf_audit_suspect(). */
	unsigned int count = smp_load_acquire(&jf_nr_suspects);

	while (count--)
		cmpxchg(&suspects[count].start, start, 0);
}

/*
 * A birth that was seen, but asked for a rescan, leaves a suspect too.  So does code that was
 * dying, whose address may since have become the middle of something else.
 */
static void judge_suspects(void)
{
	const struct suspect *suspect;
	struct jitframe_info info;

	for (suspect = suspects; suspect < suspects + jf_nr_suspects; suspect++) {
		unsigned long start = READ_ONCE(suspect->start);

		if (atomic_read(&requests) != requests_then || jitframe_query(start, &info) ||
		    info.start != start)
			continue;
		jf_feature_remark(suspect->feature,
				  "a birth went unseen, and was left to an audit");
		jf_count(JF_MISSED_BIRTHS);
	}
	WRITE_ONCE(jf_nr_suspects, 0);
}

static bool is_pending(const struct jitframe_info *info)
{
	return !info->row.base && info->row.reason == JITFRAME_PENDING;
}

/* A scan has found a region for some code.  Should it derive the rows again? */
bool jf_audit_finds_stuck(const struct jitframe_info *info)
{
	struct jf_region *region;
	bool stuck;

	if (!is_pending(info) || !is_auditing() || !jf_has(JF_LARGE_CODE))
		return false;
	region = jf_registry_get(THIS_MODULE, info->start);
	if (!region)
		return false;
	stuck = ktime_get_mono_fast_ns() >
		max(region->born, jf_registry_clock_start()) + jiffies_to_nsecs(GRACE);
	jf_region_put(region);
	return stuck;
}

/* Count last: whoever sees the count may look for the rows and the remark. */
void jf_audit_mended(enum jf_feature feature)
{
	jf_feature_remark(feature, "a region stayed pending until an audit mended it");
	jf_count(JF_STUCK_PENDING);
}

static void audit(struct work_struct *work)
{
	if (!jf_sites_are_live())
		return;
	if (jf_nr_suspects && time_after_eq(jiffies, suspected_at + GRACE))
		judge_suspects();
	if (!jf_nr_suspects)
		requests_then = atomic_read(&requests);
	suspecting = !jf_nr_suspects && requests_then == READ_ONCE(requests_met);

	jf_evict_freed();
	scan_all();
	jf_count(JF_AUDITS);

	if (suspecting)
		suspected_at = jiffies;
	queue_delayed_work(JF_WORKQUEUE, &audit_work, jf_nr_suspects ? GRACE : AUDIT_PERIOD);
}

void jf_audit_start(void)
{
	queue_delayed_work(JF_WORKQUEUE, &audit_work, AUDIT_PERIOD);
}

/* It sleeps until one is done. */
void jf_audit_now(void)
{
	mod_delayed_work(JF_WORKQUEUE, &audit_work, 0);
	flush_delayed_work(&audit_work);
}

static void check_unfinished(struct work_struct *work)
{
	struct jitframe_info info;

	if (!jitframe_query(READ_ONCE(last_unfinished), &info) && is_pending(&info))
		mod_delayed_work(JF_WORKQUEUE, &audit_work, 0);
}

/*
 * The region at @start waits for a site to finalize it.  If that site is never called, all
 * such regions are stuck, so it is enough to look at the last.
 */
void jf_audit_if_unfinished(unsigned long start)
{
	WRITE_ONCE(last_unfinished, start);
	mod_delayed_work(JF_WORKQUEUE, &unfinished_work, GRACE + HZ);
}

/* Before any handler can run. */
void jf_scans_init(void (*scan)(void))
{
	scan_all = scan;
}

/* After the sites have stopped.  Each of these may queue the next. */
void jf_scans_stop(void)
{
	cancel_delayed_work_sync(&unfinished_work);
	cancel_delayed_work_sync(&audit_work);
	cancel_delayed_work_sync(&rescan_work);
}
