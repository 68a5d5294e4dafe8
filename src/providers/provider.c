// SPDX-License-Identifier: GPL-2.0
/*
 * What the built-in providers share.  A birth that can't be recorded on the
 * spot is made up for by another scan; until then its code is unknown.
 */
#include <linux/module.h>

#include "api/api.h"
#include "base/creator.h"
#include "base/features.h"
#include "providers/providers.h"

/* Choose how to allocate.  Returns false, after arranging a scan, if we can't. */
bool jf_provider_gfp(enum jf_context context, gfp_t *gfp)
{
	*gfp = context == JF_IN_SCAN ? GFP_KERNEL : GFP_NOWAIT;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())
		return true;
	jf_rescan_later();
	return false;
}

static int add(const struct jitframe_desc *desc, const struct jf_filter *filter,
	       enum jf_context context, gfp_t gfp)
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
		return jf_register(desc, filter, JF_AMEND, jf_current_creator(),
				   gfp | __GFP_ACCOUNT);
	return jf_register(desc, filter, JF_AMEND, unprivileged ? JF_ANY_USER : JF_PRIVILEGED, gfp);
}

/*
 * Derive the rows of the region at @start.  A scan may find a trampoline half written, but its
 * site then derives them again, and the update that takes effect last read the code last.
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

/* A third party's region over code that a scan has found is stale, and doesn't count. */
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

/* The code of @desc gets no region.  It must still not run under the rows of a stale one. */
void jf_provider_give_up(const struct jitframe_desc *desc, enum jf_context context)
{
	if (context != JF_AT_BIRTH)
		return;
	/* The region that this was to amend would also make a scan pass it by. */
	jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	jf_evict(desc->start, desc->size, desc->kind);
}

/*
 * Add a region of @feature's kind.  A birth amends one that is there already; a scan adds only
 * what is missing.  Returns whether the region was added.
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
	 * stores jf_features_off before jf_drop_untrusted() searches the registry.  The registry's
	 * lock orders the two: if the search came first and missed the region, we see the store.
	 */
	if (likely(jf_has(feature)))
		return !err;

	/* The kind was turned off meanwhile, and jf_drop_untrusted() may have passed already. */
	jitframe_unregister_range(THIS_MODULE, desc->start, 1);
	return false;
}

/* As jf_provide_with(), for code that is not a classic filter. */
bool jf_provide(struct jitframe_desc *desc, enum jf_feature feature, enum jf_context context)
{
	return jf_provide_with(desc, NULL, feature, context);
}

/* Write to @name, of JF_PROBE_NAME_SIZE bytes, what the code of a kprobe at @probed is called. */
void jf_name_probe(char *name, unsigned long probed)
{
	strscpy(name, JF_PROBE_PREFIX, JF_PROBE_NAME_SIZE);
	sprint_symbol_no_offset(name + strlen(JF_PROBE_PREFIX), probed);
	*strchrnul(name, ' ') = '\0';
	name[JITFRAME_MAX_NAME] = '\0';
}
