// SPDX-License-Identifier: GPL-2.0
/*
 * The scans that run after module init.  A scan goes through the kernel's own lists of generated
 * code, and adds a region for any code that has none.  There are two occasions for one.
 *
 * A rescan runs shortly after a site's handler saw new code but could not record it, for example
 * for lack of memory.
 *
 * An audit runs once a minute, and whenever the debugfs file "features" is read.  It also removes
 * the regions whose memory has been freed, and it counts and logs what it had to change.  While
 * the sites (the kernel functions that we trace) report every birth and death of code, an audit
 * has nothing to count.
 */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/workqueue.h>

#include "api/api.h"
#include "base/features.h"
#include "base/stats.h"
#include "compat/bpf.h"
#include "providers/providers.h"
#include "watch/watch.h"

#define RESCAN_DELAY	(HZ / 4)
#define AUDIT_PERIOD	(60 * HZ)
#define ADVICE		"; run \"jitframe verify\" to test this kernel"

/* Each kind of code is one of the lowest bits of enum jf_feature. */
#define NR_KINDS	HWEIGHT32(JF_KINDS)

static void (*scan_all)(void) __ro_after_init;

/* The number of calls of jf_rescan_later(), and its value when the last finished rescan began. */
static atomic_t requests;
static int requests_met;

/* For each kind of code, the number of calls of jf_note_site_report(). */
static atomic_t generations[NR_KINDS];

/* What the running audit has changed, for each kind of code.  Only audit_work uses this. */
static struct changes {
	int generation;		/* the kind's entry in generations[] when the audit began */
	unsigned int added;	/* regions */
	unsigned int derived;	/* trampolines that were written, but had no rows */
} changes[NR_KINDS];

static void rescan(struct work_struct *work);
static void audit(struct work_struct *work);

static DECLARE_DELAYED_WORK(rescan_work, rescan);
static DECLARE_DEFERRABLE_WORK(audit_work, audit);

static void rescan(struct work_struct *work)
{
	int asked = atomic_read(&requests);

	if (jf_sites_are_live())
		scan_all();
	/* Add the regions before storing requests_met.  Pairs with the load in audit(). */
	smp_store_release(&requests_met, asked);
}

/* Schedule a rescan, because some code could not be given its region.  Any context but NMI. */
void jf_rescan_later(void)
{
	atomic_inc(&requests);
	if (queue_delayed_work(JF_WORKQUEUE, &rescan_work, RESCAN_DELAY))
		jf_count(JF_RESCANS);
}

/* If a rescan is scheduled, run it now and wait for it. */
void jf_rescan_flush(void)
{
	flush_delayed_work(&rescan_work);
}

/*
 * A site's handler calls this after it has dealt with an event for code of @kind.  An audit that is
 * running may have got to that code first, and must not then blame the site.  Any context but NMI.
 */
void jf_note_site_report(enum jf_feature kind)
{
	/* Change the registry before generations[].  Pairs with the first load in audit(). */
	smp_mb__before_atomic();
	atomic_inc(&generations[__ffs(kind)]);
}

/* Is the caller running as a part of an audit? */
bool jf_in_audit(void)
{
	return current_work() == &audit_work.work;
}

/* A scan has added a region of @kind.  This does nothing unless the scan is an audit's. */
void jf_audit_added(enum jf_feature kind)
{
	if (jf_in_audit())
		changes[__ffs(kind)].added++;
}

/* The audit, which is the caller, has derived the missing rows of a trampoline of @kind. */
void jf_audit_derived(enum jf_feature kind)
{
	changes[__ffs(kind)].derived++;
}

static void log_and_count(enum jf_feature kind, const struct changes *its)
{
	unsigned int i;

	pr_warn_ratelimited("an audit added %u missing %s regions, and derived missing rows for %u\n",
			    its->added, jf_feature_name(kind)->name, its->derived);
	if (its->added)
		jf_feature_remark(kind, "new code went unreported until an audit found it" ADVICE);
	if (its->derived)
		jf_feature_remark(kind, "a trampoline had no unwind rows until an audit" ADVICE);

	/* Count last, so that a reader who sees a counter rise also finds the messages. */
	for (i = 0; i < its->added; i++)
		jf_count(JF_MISSED_BIRTHS);
	for (i = 0; i < its->derived; i++)
		jf_count(JF_STUCK_PENDING);
}

/*
 * Log and count the audit's changes, except any that a race with a working site could explain.
 * @met is the value of requests_met when the audit began.
 *
 * A scan can get ahead of a site in three ways:
 *
 * - A program gets its id, and a classic filter is copied into its pack, just before the call of
 *   the site that reports the birth.
 * - A trampoline is written just before the call of the site at which we derive its rows.
 * - A classic filter loses its region at bpf_jit_free(), but stays in its pack until the freeing
 *   task gets pack_mutex.  The scan adds the region again, and on_pack_free() removes it.
 *
 * The changes are harmless in each case, and only the counting needs care.  Apart from the wait for
 * pack_mutex, the task does not sleep on its way to the site.  So after a grace period of Tasks RCU
 * the site has been called, and the kind's generation has changed.  The price of so simple a check
 * is that a real miss is fixed but not counted, if other code of its kind was reported meanwhile.
 */
static void report_changes(int met)
{
	bool waited = false, packs_busy = false;
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		if (!changes[i].added && !changes[i].derived)
			continue;
		if (!waited) {
			synchronize_rcu_tasks();
			packs_busy = jf_bpf_packs_are_locked();
			/* Load pack_mutex before generations[], which its holder increments. */
			smp_rmb();
			waited = true;
		}
		/* If a rescan was due, a site did report some code, which we failed to record. */
		if (!jf_sites_are_live() || atomic_read(&requests) != met)
			return;
		if (atomic_read(&generations[i]) == changes[i].generation &&
		    !(BIT(i) == JF_FILTERS && packs_busy))
			log_and_count(BIT(i), &changes[i]);
	}
}

static void audit(struct work_struct *work)
{
	/* Load requests_met before looking at the regions.  Pairs with the store in rescan(). */
	int met = smp_load_acquire(&requests_met);
	unsigned int i;

	if (!jf_sites_are_live())
		return;
	/* Load generations[] before looking at the regions.  Pairs with jf_note_site_report(). */
	for (i = 0; i < NR_KINDS; i++)
		changes[i] = (struct changes){ .generation = atomic_read_acquire(&generations[i]) };
	/* A trampoline that only waits for the analysis worker must not look as if it is stuck. */
	jf_worker_flush();

	jf_evict_freed();
	scan_all();
	report_changes(met);
	jf_count(JF_AUDITS);
	queue_delayed_work(JF_WORKQUEUE, &audit_work, AUDIT_PERIOD);
}

/* Start the periodic audits, at the end of module init.  Their timer wakes no idle CPU. */
void jf_audit_start(void)
{
	queue_delayed_work(JF_WORKQUEUE, &audit_work, AUDIT_PERIOD);
}

/* Run an audit now, and sleep uninterruptibly until it has finished. */
void jf_audit_now(void)
{
	mod_delayed_work(JF_WORKQUEUE, &audit_work, 0);
	flush_delayed_work(&audit_work);
}

/* @scan runs every provider's scan.  Call this before any site's handler can run. */
void jf_scans_init(void (*scan)(void))
{
	scan_all = scan;
}

/* Call this after jf_sites_stop().  The audit is cancelled first, as it may schedule a rescan. */
void jf_scans_stop(void)
{
	cancel_delayed_work_sync(&audit_work);
	cancel_delayed_work_sync(&rescan_work);
}
