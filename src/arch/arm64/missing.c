// SPDX-License-Identifier: GPL-2.0
/*
 * Which frames does the chain of records lack, where code was interrupted?
 *
 * x30 alone says nothing: after any call it is stale.  So an address is taken from a register only
 * where a row has it there, or where compiled code proves it.
 */
#include "hook/trust.h"
#include "stacks.h"

/* The kernel undoes the hooks in the records that it reads, and we those in registers. */
static unsigned long undo_hooks(struct task_struct *task, unsigned long ip, unsigned long fp)
{
	if (jf_is_graph_hook(ip))
		ip = jf_undo_graph_hook(task, fp);
	if (jf_is_kretprobe_hook(ip))
		ip = jf_undo_kretprobe_hook(task, fp);
	return jf_is_graph_hook(ip) ? 0 : ip;
}

static unsigned int read_returns(struct task_struct *task, const struct jitframe_row *row,
				 const struct pt_regs *regs, unsigned long *frames)
{
	unsigned int count = jf_read_returns(row, regs, frames), i;

	for (i = 0; i < count; i++) {
		frames[i] = undo_hooks(task, frames[i], READ_ONCE_NOCHECK(regs->regs[29]));
		if (!frames[i])
			break;
	}
	return i;
}

static unsigned int find_in_compiled(struct task_struct *task, unsigned long pc,
				     const struct pt_regs *regs, unsigned long *frames)
{
	const unsigned long lost = jf_find_lost_return(task, pc, regs);

	if (!lost)
		return 0;
	*frames = undo_hooks(task, lost, READ_ONCE_NOCHECK(regs->regs[29]));
	return !!*frames;
}

/* For a @pc near a region.  It stops at a detour, and only then has @rule a place to resume. */
static unsigned int find_returns(struct task_struct *task, unsigned long pc,
				 const struct pt_regs *regs, unsigned long *frames,
				 struct jf_rule *rule)
{
	const enum jf_stat outcome = jf_hook_find_rule(pc, true, rule);

	jf_count(outcome);
	if (outcome == JF_HIT)
		return rule->resume ? 0 : read_returns(task, &rule->row, regs, frames);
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

	/* Like a return address, it is looked up as the byte before. */
	*frames = rule.resume + 1;
	/* Only a copy has the registers that its origin would. */
	if (!(rule.row.flags & JITFRAME_ROW_COPY))
		return 1;
	if (!jf_registry_may_hold(rule.resume))
		return 1 + find_in_compiled(task, rule.resume, regs, frames + 1);
	return 1 + find_returns(task, rule.resume, regs, frames + 1, &rule);
}

/*
 * An exception interrupted @task at @pc, and saved @regs.  Give the frames that belong between @pc
 * and the record that x29 points to, and return how many.  Any context.
 */
unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
			       const struct pt_regs *regs, unsigned long *frames)
{
	return jf_registry_may_hold(pc) ? find_near_regions(task, pc, regs, frames) :
					  find_in_compiled(task, pc, regs, frames);
}
