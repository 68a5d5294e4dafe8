// SPDX-License-Identifier: GPL-2.0
/*
 * Leave out the false frame of a struct_ops trampoline.
 *
 * Some kernels, such as RHEL 9's and Ubuntu's 6.8, give a struct_ops trampoline the prologue and
 * the epilogue of a tracing trampoline.  That prologue takes x9 for the traced function's return
 * address, and pushes a frame record for it.  But a struct_ops trampoline is called like any
 * function, so x9 holds a leftover value, which the kernel's walk then shows as a caller.
 *
 * The trampoline's rows describe its code as it is, with two return addresses.  The outer of the
 * two is the false frame.  Until the kernel has made such a trampoline, no walk uses this file.
 */
#include "hook/trust.h"
#include "unwinder.h"

/* Is @ip in a struct_ops trampoline?  Any context where RCU is watching. */
static bool is_in_struct_ops(unsigned long ip)
{
	const struct jf_region *region;
	bool found;

	preempt_disable_notrace();
	region = jf_registry_find(ip);
	found = region && jf_is_struct_ops(region);
	preempt_enable_notrace();
	return found;
}

/*
 * @row is the row for @pc.  If @pc is in a struct_ops trampoline and @row has two return addresses
 * in registers, the outer address is the false frame.  Clear that register's flag in @row: x9 if
 * @row names x9, and otherwise x30.
 */
void jf_drop_false_register(unsigned long pc, struct jitframe_row *row)
{
	if (hweight8(row->flags & JITFRAME_ROW_RA_REGISTERS) != 2 || !is_in_struct_ops(pc))
		return;
	row->flags &= row->flags & JITFRAME_ROW_RA_X9 ? ~JITFRAME_ROW_RA_X9 : ~JITFRAME_ROW_RA_X30;
}

/*
 * The walk has come to @ip.  Return 1 if the next frame record holds a false frame, 2 if the record
 * after that one does, and otherwise 0.
 */
static unsigned int records_until_false(const struct jf_walk *walk, unsigned long ip)
{
	struct jf_rule rule;

	if (!jf_registry_may_hold(ip) || !jf_has(walk->feature) ||
	    jf_hook_find_rule(ip, walk->source == JF_FROM_REGS, &rule) != JF_HIT ||
	    rule.row.base != JITFRAME_BP || !is_in_struct_ops(ip))
		return 0;
	if (rule.row.flags & JITFRAME_ROW_RA_REGISTERS)
		return 1;
	return rule.row.cfa != -rule.row.bp ? 2 : 0;
}

static bool store_unless_false(struct jf_walk *walk, unsigned long ip)
{
	if (walk->false_frames.records && walk->source != JF_INSERTED &&
	    !--walk->false_frames.records) {
		walk->false_frames.dropped = true;
		return true;
	}
	if (!walk->false_frames.records)
		walk->false_frames.records = records_until_false(walk, ip);
	return walk->false_frames.store(walk, ip);
}

static bool consume_unless_false(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, store_unless_false);
}

/* Make @walk leave out false frames.  Returns the callback to pass to arch_stack_walk(). */
stack_trace_consume_fn jf_filter_false_frames(struct jf_walk *walk)
{
	walk->false_frames = (typeof(walk->false_frames)){ .store = walk->store };
	walk->store = store_unless_false;
	return consume_unless_false;
}
