// SPDX-License-Identifier: GPL-2.0
/*
 * Find the callers that the kernel's walk misses at an exception.  The kernel follows the chain of
 * frame records from x29.  If the interrupted code has not pushed its record yet, or has popped it,
 * its return address is only in a register, and its caller is missing from the trace.
 *
 * We can't simply report x30, because it is stale after any call.  So we take an address from a
 * register only if a row (the registered stack layout of generated code) says that it is there, or
 * if decoding the compiled code proves it.
 */
#include "compat/return_hooks.h"
#include "hook/trust.h"
#include "unwinder.h"

/*
 * If the return address @ip, taken from @regs, is a return hook, return the real address, or 0 if
 * it can't be found.  Otherwise return @ip.  The kernel does this for the addresses that it reads
 * from frame records.
 */
static unsigned long undo_hooks(struct task_struct *task, unsigned long ip,
				const struct pt_regs *regs)
{
	if (likely(!jf_is_return_hook(ip)))
		return ip;
	ip = jf_true_return(task, ip, READ_ONCE_NOCHECK(regs->regs[29]));
	jf_count(ip ? JF_HIT_RETURN_HOOK : JF_MISS_RETURN_HOOK);
	return ip;
}

/* Store in @frames the real return addresses that @row has in registers, and return how many. */
static unsigned int read_returns(struct task_struct *task, const struct jitframe_row *row,
				 const struct pt_regs *regs, unsigned long *frames)
{
	unsigned int count = jf_read_returns(row, regs, frames), i;

	for (i = 0; i < count; i++) {
		frames[i] = undo_hooks(task, frames[i], regs);
		if (!frames[i])
			break;
	}
	return i;
}

/* Store in @frames the return addresses of the compiled code at @pc that are in no frame record. */
static unsigned int find_in_compiled(struct task_struct *task, unsigned long pc,
				     const struct pt_regs *regs, unsigned long *frames)
{
	unsigned long lost = jf_find_lost_return(task, pc, regs);

	if (!lost)
		return 0;
	*frames = undo_hooks(task, lost, regs);
	if (!*frames || likely(jf_is_in_vmlinux(pc)) || !jf_is_in_ftrace_veneer(pc, lost))
		return !!*frames;
	lost = jf_strip_pac(READ_ONCE_NOCHECK(regs->regs[9]));
	frames[1] = undo_hooks(task, lost, regs);
	return 1 + !!frames[1];
}

/*
 * @pc is in a page that may hold generated code.  Store its missing callers in @frames, and return
 * how many.  If @pc is in a detour, which is code that a function entered by a jump or a
 * breakpoint, store nothing and return 0, with @rule->resume set to the address in that function.
 * In every other case @rule->resume is 0.
 */
static unsigned int find_returns(struct task_struct *task, unsigned long pc,
				 const struct pt_regs *regs, unsigned long *frames,
				 struct jf_rule *rule)
{
	const enum jf_stat outcome = jf_hook_find_rule(pc, true, rule);

	jf_count(outcome);
	if (outcome == JF_HIT && rule->resume)
		return 0;
	if (outcome == JF_HIT && unlikely(READ_ONCE(jf_has_false_frames)))
		jf_drop_false_register(pc, &rule->row);
	if (outcome == JF_HIT && rule->row.flags & JITFRAME_ROW_RA_REGISTERS)
		return read_returns(task, &rule->row, regs, frames);
	if (outcome == JF_HIT)
		jf_count(JF_HIT_AS_STOCK);
	rule->resume = 0;
	return outcome == JF_MISS_NO_REGION ? find_in_compiled(task, pc, regs, frames) : 0;
}

static noinline unsigned int find_near_regions(struct task_struct *task, unsigned long pc,
					       const struct pt_regs *regs, unsigned long *frames)
{
	struct jf_rule rule;
	unsigned int count = find_returns(task, pc, regs, frames, &rule);

	if (!rule.resume)
		return count;

	/*
	 * @pc is in a detour, so add a frame for the function that it came from.  Report the
	 * address plus 1, because symbolisers subtract 1 from a return address before looking it
	 * up.
	 */
	*frames = rule.resume + 1;
	/*
	 * That function's caller may be missing too.  We can look for it only if the detour is a
	 * copy of the function's own instruction, as in a kprobe's slot: only then are @regs what
	 * the function would have at rule.resume.
	 */
	if (!(rule.row.flags & JITFRAME_ROW_COPY))
		return 1;
	if (!jf_registry_may_hold(rule.resume))
		return 1 + find_in_compiled(task, rule.resume, regs, frames + 1);
	return 1 + find_returns(task, rule.resume, regs, frames + 1, &rule);
}

/*
 * An exception interrupted @task at @pc, and saved @regs.  Store in @frames, innermost first, the
 * addresses that belong in the trace between @pc and the frame record that x29 points to.  Returns
 * how many there are, at most JF_MAX_MISSING.  Any context.
 */
unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
			       const struct pt_regs *regs, unsigned long *frames)
{
	return jf_registry_may_hold(pc) ? find_near_regions(task, pc, regs, frames) :
					  find_in_compiled(task, pc, regs, frames);
}
