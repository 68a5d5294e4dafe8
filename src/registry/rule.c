// SPDX-License-Identifier: GPL-2.0
/* Find the row (the unwind table entry) that applies to one frame of generated code. */
#include "layout/layout.h"
#include "registry/registry.h"

/*
 * Find the region and the row for @ip, which the unwinder has read from the stack as a return
 * address.
 *
 * Normally the row at @ip - 1 applies, which is that of the call instruction.  But a thunk may jump
 * by pushing its target and returning.  If the thunk is interrupted while the target is on the
 * stack, the unwinder takes the target for a return address, although no call precedes it.  The row
 * at @ip itself then applies.  Inside a region, JITFRAME_ROW_NO_CALL marks such targets.
 *
 * If @ip is the first byte of a region, and code of another region ends just there, @ip could be
 * either a jump's target or a return address.  The result is then JF_MISS_AMBIGUOUS, unless both
 * rows would unwind the frame in the same way.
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
		/*
		 * If "after" contains @ip - 1 too, it was registered between our two lookups.
		 * Ignore it: the code below expects "after" to start at @ip.
		 */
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

/*
 * Fill @rule for the frame at @ip.  @exact is true if @ip is an interrupted instruction, and false
 * if it is a return address.  Returns JF_HIT, which is 0, or the JF_MISS_* reason why the frame
 * can't be unwound.  @rule->flags is valid after every result but JF_MISS_NO_REGION.  Safe in any
 * context, including NMI.
 */
enum jf_stat jf_find_rule(unsigned long ip, bool exact, struct jf_rule *rule)
{
	const struct jitframe_row *row = NULL;
	const struct jf_region *region;
	enum jf_stat outcome;

	/*
	 * Disabling preemption keeps the region from being freed.  rcu_read_lock() would call into
	 * lockdep, which may be the very code that is taking this stack trace.
	 */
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
