// SPDX-License-Identifier: GPL-2.0
/* Find the row for a frame, and its caller from the row.  Safe in any context. */
#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <asm/ibt.h>
#include <asm/text-patching.h>

#include "compat/kernel.h"
#include "layout/layout.h"
#include "registry/registry.h"
#include "registry/step.h"

#define WORD	sizeof(unsigned long)

/*
 * A return address belongs to the call before it.  But the unwinder takes a
 * jump's target for one too, while a retpoline or ftrace's direct call has the
 * target on the stack; then the row at the address itself holds.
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

/*
 * While a kprobe's handler runs, the detour's saved registers hold the probed
 * address plus one: in effect, a return address into the probed function.
 */
static unsigned long detour_ip_slot(unsigned long cfa, unsigned long sp, unsigned long origin)
{
	unsigned long slot = cfa - sizeof(struct pt_regs) + offsetof(struct pt_regs, ip);

	return slot >= sp && jf_read_stack(slot) == origin + 1 ? slot : 0;
}

/* Reads nothing outside @frame's sp to @stack_end. */
enum jf_stat jf_apply_rule(const struct jf_rule *rule, const struct jitframe_frame *frame,
			   unsigned long stack_end, struct jf_caller *caller)
{
	const struct jitframe_row *row = &rule->row;
	unsigned long cfa, room;

	if (row->base == JITFRAME_SP)
		cfa = frame->sp;
	else if (row->base == JITFRAME_BP)
		cfa = frame->bp;
	else if (frame->regs)
		cfa = READ_ONCE_NOCHECK(frame->regs->dx);
	else
		return JF_MISS_NO_REGS;
	cfa += row->cfa;

	if (cfa < frame->sp || cfa > stack_end || cfa % WORD)
		return JF_MISS_BAD_STACK;
	room = cfa - frame->sp;
	if (room < -row->bp || (room < WORD && !rule->resume))
		return JF_MISS_BAD_STACK;

	caller->sp = cfa;
	caller->bp = row->bp ? jf_read_stack(cfa + row->bp) : frame->bp;
	caller->ip_slot = rule->resume ? detour_ip_slot(cfa, frame->sp, rule->resume) : cfa - WORD;
	return JF_HIT;
}

/* The target of the 5-byte call or jump at @addr if it has @opcode, and otherwise 0. */
static unsigned long branch_target(unsigned long addr, u8 opcode)
{
	s32 distance;
	u8 first;

	if (addr < __START_KERNEL_map || addr >= MODULES_END)
		return 0;
	__get_kernel_nofault(&first, addr, u8, unmapped);
	__get_kernel_nofault(&distance, addr + 1, s32, unmapped);
	if (first == opcode)
		return addr + CALL_INSN_SIZE + distance;
unmapped:
	return 0;
}

static bool starts_region(unsigned long addr)
{
	const struct jf_region *region;
	bool found;

	preempt_disable_notrace();
	region = jf_registry_find(addr);
	found = region && region->start == addr;
	preempt_enable_notrace();
	return found;
}

/*
 * Code that is JITFRAME_AT_ENTRY returns to @ip: is there a call before that?  If so,
 * the unwinder must look up ip - 1, since what follows a call can have any layout.  But
 * livepatch makes a tracer return to a function's first byte, and then ip itself holds.
 */
enum jf_return jf_classify_return(unsigned long ip)
{
	unsigned long callee = branch_target(ip - CALL_INSN_SIZE, CALL_INSN_OPCODE), size, offset;

	/* A tracing site called the trampoline, or the callee's site jumped to it. */
	if (callee && (starts_region(callee) ||
		       starts_region(branch_target(callee, JMP32_INSN_OPCODE)) ||
		       starts_region(branch_target(callee + ENDBR_INSN_SIZE, JMP32_INSN_OPCODE))))
		return JF_AFTER_CALL;
	if (!jf_call(kallsyms_lookup_size_offset)(ip, &size, &offset) || offset)
		return JF_AFTER_CALL;

	/* Where sites jump, it may also be the end of a function whose last call can't return. */
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_JMP) && callee &&
	    jf_call(kallsyms_lookup_size_offset)(callee, &size, &offset))
		return JF_EITHER;
	return JF_FIRST_BYTE;
}
