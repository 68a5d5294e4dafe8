// SPDX-License-Identifier: GPL-2.0
/* Find the return address of compiled code that was interrupted while it had no frame record. */
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "compat/kallsyms.h"
#include "compiled/compiled.h"
#include "decode.h"
#include "hook/trust.h"
#include "stacks.h"

/*
 * The instruction at @addr, or 0.  @addr comes from an interrupted register and may be that of a
 * device, so only vmlinux and modules are read.
 */
static u32 read_instruction(unsigned long addr)
{
	u32 word;

	if (addr % JF_INSN_SIZE || !jf_is_compiled(addr, addr))
		return 0;
	__get_kernel_nofault(&word, addr, u32, unmapped);
	return word;
unmapped:
	return 0;
}

/*
 * A traceable function begins with any landing pad, "mov x9, x30", and its site.  Nothing has run
 * before that, so it needs no reading ahead, and no list of functions.
 */
static noinline bool is_at_entry(unsigned long pc)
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

/* The frame record at @addr, or NULL if that is on none of @task's stacks. */
static __always_inline const struct jf_record *record_at(const struct task_struct *task,
							 unsigned long addr)
{
	return jf_is_on_stack(task, addr, sizeof(struct jf_record)) ? (const void *)addr : NULL;
}

static __always_inline unsigned long link_in(const struct jf_record *record)
{
	return ptrauth_strip_kernel_insn_pac(READ_ONCE_NOCHECK(record->lr));
}

static __always_inline bool is_call_of(u32 word, unsigned long at,
				       const struct jf_function *function)
{
	return word >> 26 == 0x25 && (const u8 *)at + ((s32)(word << 6) >> 4) == function->start;
}

/*
 * Most samples need no reading.  Either x30 is left from a call that the function made, or it is
 * what the record holds.  Only a function that calls itself can have no record then.
 */
static __always_inline bool has_its_record(const struct task_struct *task,
					   const struct jf_function *function, unsigned long link,
					   const struct pt_regs *regs)
{
	const u8 *call = (const u8 *)link - JF_INSN_SIZE;
	const struct jf_record *record;

	if (call >= function->start && call < function->end)
		return IS_ALIGNED(link, JF_INSN_SIZE) &&
		       !is_call_of(READ_ONCE(*(const u32 *)call), (unsigned long)call, function);
	record = record_at(task, READ_ONCE_NOCHECK(regs->regs[29]));
	return record && link == link_in(record) && !jf_is_graph_hook(link) &&
	       !jf_is_kretprobe_hook(link);
}

/* If @answer has one, set *@link to the address.  A stored record must continue the chain. */
static struct jf_answer take_link(const struct task_struct *task, struct jf_answer answer,
				  const struct pt_regs *regs, unsigned long *link)
{
	const struct jf_record *record;

	if (answer.finding != JF_ON_STACK)
		return answer;
	record = record_at(task, READ_ONCE_NOCHECK(regs->sp) + answer.offset -
				 offsetof(struct jf_record, lr));
	if (record && READ_ONCE_NOCHECK(record->fp) == READ_ONCE_NOCHECK(regs->regs[29]))
		*link = link_in(record);
	else
		answer.finding = JF_UNSETTLED;
	return answer;
}

static bool lacks_link(struct jf_answer answer)
{
	return answer.finding == JF_IN_LINK || answer.finding == JF_ON_STACK;
}

/*
 * A function with no tracing site may be hand-written.  Then one path is enough only if the address
 * follows a call of that function.
 */
static noinline unsigned long read_code(const struct task_struct *task, const u8 *pc,
					const struct jf_function *function,
					const struct pt_regs *regs, unsigned long link)
{
	struct jf_answer answer = jf_read_ahead(pc, function, JF_ONE_PATH);

	answer = take_link(task, answer, regs, &link);
	if (lacks_link(answer) && !function->site &&
	    !is_call_of(read_instruction(link - JF_INSN_SIZE), link - JF_INSN_SIZE, function)) {
		const struct jf_answer all = jf_read_ahead(pc, function, JF_ALL_PATHS);

		if (all.finding != answer.finding || all.offset != answer.offset)
			answer.finding = all.finding == JF_TOO_LONG ? JF_TOO_LONG : JF_UNSETTLED;
	}
	jf_count_finding(answer.finding);
	return lacks_link(answer) ? link : 0;
}

/* The one that the chain lacks at @pc, without its signature; or 0.  @regs are an exception's. */
unsigned long jf_find_lost_return(const struct task_struct *task, unsigned long pc,
				  const struct pt_regs *regs)
{
	unsigned long link = ptrauth_strip_kernel_insn_pac(READ_ONCE_NOCHECK(regs->regs[30]));
	struct jf_function function JF_NOT_CLEARED;
	const bool reads = jf_may_read_ahead();
	unsigned long flags;

	if (likely(reads && IS_ALIGNED(pc, JF_INSN_SIZE))) {
		raw_local_irq_save(flags);
		if (likely(jf_find_function((const u8 *)pc, &function))) {
			if (has_its_record(task, &function, link, regs) &&
			    (const u8 *)pc > function.site) {
				jf_count(JF_COMPILED_WHOLE);
				link = 0;
			} else {
				link = read_code(task, (const u8 *)pc, &function, regs, link);
			}
			raw_local_irq_restore(flags);
			return link;
		}
		raw_local_irq_restore(flags);
	}
	if (jf_hook_is_live() && is_at_entry(pc)) {
		jf_count(JF_HIT);
		return link;
	}
	if (reads)
		jf_count(JF_COMPILED_OUTSIDE);
	return 0;
}
