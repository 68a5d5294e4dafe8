// SPDX-License-Identifier: GPL-2.0
#include "layout/layout.h"
#include "registry/registry.h"

/*
 * The row for a return address is that of the call before it.  But a thunk may jump by
 * returning, and while the jump's target is on the stack, the unwinder takes it for a
 * return address.  Where no call precedes @ip, the row at @ip itself holds.
 */
static enum jf_stat find_return(unsigned long ip, const struct jf_region **region,
				const struct jitframe_row **row)
{
	const struct jf_region *before = jf_registry_find(ip - 1), *after;
	const struct jitframe_row *call = before ? jf_region_row(before, ip - 1) : NULL;

	if (before && ip != jf_region_end(before)) {
		if (call + 1 != before->rows + before->nr_rows &&
		    call[1].offset == ip - before->start && (call[1].flags & JITFRAME_ROW_NO_CALL))
			call++;
		after = NULL;
	} else {
		after = jf_registry_find(ip);
		/* Between the two lookups, a region may have come that holds both addresses. */
		if (after && after->start != ip)
			after = NULL;
	}

	if (after && (!call || call->reason == JITFRAME_NOT_CODE)) {
		*region = after;
		*row = after->rows;
		return JF_HIT;
	}
	*region = before;
	*row = call;
	if (after && (!jf_same_rule(call, after->rows) || (call->flags & JITFRAME_ROW_DETOUR)))
		return JF_MISS_AMBIGUOUS;
	return before ? JF_HIT : JF_MISS_NO_REGION;
}

/* Unless there is no region, @rule's flags are valid after a miss too. */
enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule)
{
	const struct jitframe_row *row = NULL;
	const struct jf_region *region;
	enum jf_stat outcome;

	/* Not rcu_read_lock(): lockdep itself unwinds, and must not be re-entered. */
	preempt_disable_notrace();
	if (exact) {
		region = jf_registry_find(ip);
		outcome = region ? JF_HIT : JF_MISS_NO_REGION;
		if (region)
			row = jf_region_row(region, ip);
	} else {
		outcome = find_return(ip, &region, &row);
	}
	if (region) {
		rule->row = *row;
		rule->flags = region->flags;
		rule->resume = row->flags & JITFRAME_ROW_DETOUR ? region->origin : 0;
		if (row->flags & JITFRAME_ROW_COPY)
			rule->resume += ip - region->start - row->offset;
		if (!outcome && row->base == JITFRAME_UNKNOWN)
			outcome = JF_MISS_UNKNOWN_ROW;
	}
	preempt_enable_notrace();
	return outcome;
}
