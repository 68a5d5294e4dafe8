// SPDX-License-Identifier: GPL-2.0
/*
 * Which frames does the chain of records lack, where code was interrupted?
 *
 * x30 alone says nothing: after any call it is stale.  So an address is taken from a register only
 * where a row has it there, where compiled code goes on to prove it, or at a function's tracing
 * site, before which nothing has run.
 */
#include <linux/uaccess.h>

#include "compat/kallsyms.h"
#include "compat/unwind.h"
#include "hook/compiled.h"
#include "hook/missing.h"
#include "layout/words.h"

/* 0 if it can't be read. */
static u32 read_instruction(unsigned long addr)
{
	u32 word;

	if (addr % JF_INSN_SIZE || !is_ttbr1_addr(addr))
		return 0;
	__get_kernel_nofault(&word, addr, u32, unmapped);
	return word;
unmapped:
	return 0;
}

/* A traceable function begins with any landing pad, "mov x9, x30", and its site. */
static bool is_at_entry(unsigned long pc)
{
	u32 word = read_instruction(pc);
	unsigned long site;

	/* Spare most samples the search. */
	if (word != JF_SAVE_LINK && word != JF_BTI_C && word != BRK64_OPCODE_KPROBES &&
	    read_instruction(pc - JF_INSN_SIZE) != JF_SAVE_LINK &&
	    read_instruction(pc - JF_INSN_SIZE) != BRK64_OPCODE_KPROBES)
		return false;
	if (!rcu_is_watching())
		return false;
	site = jf_tracing_site_in(pc, pc + 2 * JF_INSN_SIZE);
	return site && (site - pc <= JF_INSN_SIZE || jf_starts_symbol(pc));
}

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

/* The record that compiled code has stored at @place, and is about to point x29 to. */
static unsigned long read_new_record(const struct pt_regs *regs, unsigned long place)
{
	struct jf_record record;

	if (copy_from_kernel_nofault(&record, (void *)place, sizeof(record)) ||
	    record.fp != READ_ONCE_NOCHECK(regs->regs[29]))
		return 0;
	return record.lr;
}

/* The return address that the chain lacks at @pc, in no region; or 0. */
static unsigned long find_lost_return(unsigned long pc, const struct pt_regs *regs)
{
	const unsigned long link = READ_ONCE_NOCHECK(regs->regs[30]);
	struct jf_answer answer = { JF_OUTSIDE };
	struct jf_function function;
	unsigned long flags, found = 0;
	const bool reads = jf_may_read_ahead() && IS_ALIGNED(pc, JF_INSN_SIZE);

	if (reads) {
		raw_local_irq_save(flags);
		answer = jf_read_ahead((const u8 *)pc, &function);
		raw_local_irq_restore(flags);
	}
	if (answer.finding == JF_IN_LINK) {
		found = link;
	} else if (answer.finding == JF_ON_STACK) {
		found = read_new_record(regs, (unsigned long)(regs + 1) + answer.offset -
					offsetof(struct jf_record, lr));
		answer.finding = found ? JF_ON_STACK : JF_UNSETTLED;
	} else if (answer.finding == JF_OUTSIDE && jf_hook_is_live() && is_at_entry(pc)) {
		jf_count(JF_HIT);
		return link;
	}
	if (reads)
		jf_count_finding(answer.finding);
	return found;
}

/* As jf_missing_frames(), but it stops at a detour.  Only then has @rule a place to resume. */
static unsigned int find_returns(struct task_struct *task, unsigned long pc,
				 const struct pt_regs *regs, unsigned long *frames,
				 struct jf_rule *rule)
{
	enum jf_stat outcome = JF_MISS_NO_REGION;
	unsigned long lost;

	if (jf_registry_may_hold(pc)) {
		outcome = jf_hook_find_rule(pc, true, rule);
		jf_count(outcome);
	}
	if (outcome == JF_HIT)
		return rule->resume ? 0 : read_returns(task, &rule->row, regs, frames);
	rule->resume = 0;
	lost = outcome == JF_MISS_NO_REGION ? find_lost_return(pc, regs) : 0;
	if (lost)
		*frames = undo_hooks(task, ptrauth_strip_kernel_insn_pac(lost),
				     READ_ONCE_NOCHECK(regs->regs[29]));
	return lost && *frames;
}

/*
 * An exception interrupted @task at @pc, and saved @regs.  Give the frames that belong between @pc
 * and the record that x29 points to, and return how many.  Any context.
 */
unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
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
	return 1 + find_returns(task, rule.resume, regs, frames + 1, &rule);
}
