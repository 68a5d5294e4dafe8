// SPDX-License-Identifier: GPL-2.0
/*
 * The code that all the built-in providers use to add a region.
 *
 * A provider adds a region either in a site's handler, when the kernel has just generated the code
 * (its birth), or in a scan of the code that already exists.  A handler can't wait for memory.  If
 * it fails to add the region, it schedules a rescan, and the code has no unwind rows until that has
 * run.
 */
#include <linux/module.h>

#include "api/api.h"
#include "base/creator.h"
#include "base/features.h"
#include "providers/providers.h"

/*
 * Set *@gfp to the allocation flags for @context.  On PREEMPT_RT nothing can be allocated while
 * preemption is off; in that case, schedule a rescan and return false.
 */
bool jf_provider_gfp(enum jf_context context, gfp_t *gfp)
{
	*gfp = context == JF_IN_SCAN ? GFP_KERNEL : GFP_NOWAIT;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		return true;
	jf_rescan_later();
	return false;
}

/*
 * Check @desc and register it.  At a birth, the region's memory is charged to the current task,
 * which is creating the code.  A scan can't tell who created the code, only whether it needed
 * privilege.
 */
static int add(const struct jitframe_desc *desc, const struct jf_filter *filter,
	       enum jf_context context, gfp_t gfp)
{
	bool unprivileged = desc->code == JITFRAME_CODE_BPF_PROG &&
			    !(desc->flags & JITFRAME_LISTED);
	int err;

	/*
	 * Sandboxes create filters often, so skip most of the checks for new unprivileged BPF code.
	 * We chose its name ourselves, and its address and size have just come from the JIT.
	 */
	if (context == JF_AT_BIRTH && unprivileged)
		err = jf_check_code(desc->owner, desc->size, desc->code);
	else
		err = jf_check_desc(desc);
	if (err)
		return err;

	if (context == JF_AT_BIRTH)
		return jf_register(desc, filter, JF_AMEND, jf_current_creator(),
				   gfp | __GFP_ACCOUNT);
	return jf_register(desc, filter, JF_AMEND, unprivileged ? JF_ANY_USER : JF_PRIVILEGED, gfp);
}

/*
 * Analyse the code of our region at @start again, and replace the region's rows.  If that fails,
 * remove the region and leave the code to a rescan.  This does not sleep.
 *
 * A scan may call this for a trampoline that is only half written.  The handler of
 * JF_SITE_TRAMPOLINE_FINALIZE then calls it again, and the handler's rows are the ones that last:
 * jitframe_update() starts over, and reads the code again, if another update has overtaken it.
 */
void jf_provider_derive(unsigned long start)
{
	gfp_t gfp;

	if (jf_provider_gfp(JF_AT_BIRTH, &gfp) &&
	    !jitframe_update(THIS_MODULE, start, NULL, 0, gfp))
		return;
	jitframe_unregister_range(THIS_MODULE, start, 1);
	jf_rescan_later();
}

/*
 * Look up the region at @addr, and return true if jitframe itself owns it.  Another module's region
 * over code that a scan has found must be stale, so that counts as no region.
 */
static bool find_own_region(unsigned long addr, struct jitframe_info *info)
{
	return !jitframe_query(addr, info) && info->owner == THIS_MODULE;
}

static bool is_pending_trampoline(const struct jitframe_info *info)
{
	return info->code == JITFRAME_CODE_BPF_TRAMPOLINE && !info->row.base &&
	       info->row.reason == JITFRAME_PENDING;
}

/*
 * A scan has found code of the kind @feature at @start.  Returns true if the code already has one
 * of our regions, so that the scan need not add one.
 *
 * If that region is a trampoline's and still has no rows, the kernel may have finalized the
 * trampoline without calling our site, so an audit derives the rows here.  It leaves alone a
 * trampoline whose memory is still full of traps, because the kernel has yet to write that code.
 */
bool jf_scan_may_skip(unsigned long start, enum jf_feature feature)
{
	struct jitframe_info known;

	if (!find_own_region(start, &known))
		return false;
	if (is_pending_trampoline(&known) && jf_in_audit() && !jf_is_freed(known.start)) {
		jf_provider_derive(known.start);
		if (find_own_region(start, &known) && !is_pending_trampoline(&known))
			jf_audit_derived(feature);
	}
	return true;
}

/*
 * Call this when the code that @desc describes can't be given a region.  At a birth, it removes
 * every region in the code's range, so that the new code is not unwound with the rows of older
 * code.
 */
void jf_provider_give_up(const struct jitframe_desc *desc, enum jf_context context)
{
	if (context != JF_AT_BIRTH)
		return;
	/*
	 * If the birth was to amend a region of ours at desc->start, remove that region first.  It
	 * is no sign of a missed death, and if it stayed, a rescan would skip this code.
	 */
	jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	jf_evict(desc->start, desc->size, desc->kind);
}

/*
 * Add a region for the code that @desc describes, and return true if that succeeded.  @feature is
 * the code's kind, and nothing is added while it is off.  @filter says whose classic filter the
 * code is, and may be NULL.  This sets desc->owner.
 *
 * At a birth, an existing region for the same code is replaced with the new description.  A scan
 * leaves such a region alone, and returns false.  Any other region in the code's range is stale,
 * and is removed.
 */
bool jf_provide_with(struct jitframe_desc *desc, const struct jf_filter *filter,
		     enum jf_feature feature, enum jf_context context)
{
	gfp_t gfp;
	int err;

	if (!jf_has(feature)) {
		jf_provider_give_up(desc, context);
		return false;
	}
	if (context != JF_AT_BIRTH && jf_scan_may_skip(desc->start, feature))
		return false;

	desc->owner = THIS_MODULE;
	err = jf_provider_gfp(context, &gfp) ? add(desc, filter, context, gfp) : -ENOMEM;
	if (unlikely(err == -EEXIST)) {
		jf_evict(desc->start, desc->size, desc->kind);
		err = add(desc, filter, context, gfp);
		if (err == -EEXIST)
			jf_refuse_overlap(desc);
	}
	if (unlikely(err == -ENOMEM)) {
		jf_provider_give_up(desc, context);
		jf_rescan_later();
	} else if (unlikely(err)) {
		jf_evict_third_parties(desc->start, desc->size, desc->kind);
	}
	if (context == JF_AT_BIRTH)
		jf_note_site_report(feature);
	else if (!err)
		jf_audit_added(feature);

	/*
	 * Add the region before loading jf_features_off.  The other side is jf_turn_off(), which
	 * stores jf_features_off before jf_drop_disabled_kinds() searches the registry.  The
	 * registry's lock orders the two: if the search came first and missed the region, we see
	 * the store.
	 */
	if (likely(jf_has(feature)))
		return !err;

	/*
	 * @feature has just been turned off, and jf_drop_disabled_kinds() may have missed the new
	 * region.
	 */
	jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	return false;
}

/* jf_provide_with() for any code that is not a classic filter. */
bool jf_provide(struct jitframe_desc *desc, enum jf_feature feature, enum jf_context context)
{
	return jf_provide_with(desc, NULL, feature, context);
}

/*
 * Write the name for the out-of-line code of a kprobe at the address @probed, for example
 * "kprobe_at_vfs_read", to @name.  The buffer has JF_PROBE_NAME_SIZE bytes.
 */
void jf_name_probe(char *name, unsigned long probed)
{
	strscpy(name, JF_PROBE_PREFIX, JF_PROBE_NAME_SIZE);
	sprint_symbol_no_offset(name + strlen(JF_PROBE_PREFIX), probed);
	/* For a function in a module, cut off the " [module]" after its name. */
	*strchrnul(name, ' ') = '\0';
	name[JITFRAME_MAX_NAME] = '\0';
}
