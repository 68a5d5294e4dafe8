// SPDX-License-Identifier: GPL-2.0
/*
 * Find the return address of a compiled function that was interrupted while it had no frame record:
 * in its prologue or epilogue, or in a leaf function.  The kernel's unwinder follows the chain of
 * frame records and would skip such a function's caller, so that address is called "lost".
 *
 * Cheap checks of x30 rule out most samples.  For the rest, jf_read_ahead() decodes the function
 * from the interrupted instruction on.  See docs/compiled.md.
 */
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "compat/kallsyms.h"
#include "compat/return_hooks.h"
#include "compiled/compiled.h"
#include "decode.h"
#include "hook/trust.h"
#include "stacks.h"

#define BR_X16	0xd61f0200

/*
 * Return the instruction at @addr, or 0 if it can't be read.  @addr comes from a register of the
 * interrupted code, and could point to a device's memory, where a read has side effects.  So only
 * addresses in vmlinux and in modules are read.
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
 * Is @pc in the first instructions of a traceable function?  These are an optional BTI landing pad,
 * "mov x9, x30", and the ftrace site.  None of the function's own code has run by then, so the
 * return address is in x30.  This test needs neither jf_read_ahead() nor the list of functions, so
 * it also works where those are unavailable.
 */
static noinline bool is_at_entry(unsigned long pc)
{
	u32 word = read_instruction(pc);
	unsigned long site;

	/*
	 * Look at the instructions first, so that most samples avoid the search of ftrace's
	 * records.
	 */
	if (word != JF_SAVE_LINK && word != JF_BTI_C && word != BRK64_OPCODE_KPROBES &&
	    read_instruction(pc - JF_INSN_SIZE) != JF_SAVE_LINK &&
	    read_instruction(pc - JF_INSN_SIZE) != BRK64_OPCODE_KPROBES)
		return false;
	if (!rcu_is_watching())
		return false;
	site = jf_tracing_site_in(pc, pc + 2 * JF_INSN_SIZE);
	return site && (site - pc <= JF_INSN_SIZE || jf_starts_symbol(pc));
}

static __always_inline unsigned long target_of_call(u32 word, unsigned long at)
{
	return word >> 26 == 0x25 ? at + ((s32)(word << 6) >> 4) : 0;
}

/*
 * A module's tracing site may be too far from ftrace_caller, and then calls a veneer of three
 * instructions that jumps there.  Return true if @pc is in such a veneer, given its return address
 * @link.  The traced function's own return address is then in x9.
 */
bool jf_is_in_ftrace_veneer(unsigned long pc, unsigned long link)
{
	const unsigned long site = link - JF_INSN_SIZE;
	const unsigned long veneer = target_of_call(read_instruction(site), site);

	return pc - veneer < 3 * JF_INSN_SIZE &&
	       read_instruction(veneer + 2 * JF_INSN_SIZE) == BR_X16 &&
	       read_instruction(site - JF_INSN_SIZE) == JF_SAVE_LINK;
}

/* The frame record at @addr, or NULL if that is on none of @task's stacks. */
static __always_inline const struct jf_record *record_at(const struct task_struct *task,
							 unsigned long addr)
{
	return jf_is_on_stack(task, addr, sizeof(struct jf_record)) ? (const void *)addr : NULL;
}

static __always_inline unsigned long link_in(const struct jf_record *record)
{
	return jf_strip_pac(READ_ONCE_NOCHECK(record->lr));
}

static __always_inline bool is_call_of(u32 word, unsigned long at,
				       const struct jf_function *function)
{
	return target_of_call(word, at) == (unsigned long)function->start;
}

/*
 * Load into *@link the newest entry of the shadow call stack, which x18 in @regs points just past.
 * Returns false if that is on neither @task's shadow stack nor the interrupts' one.
 */
static bool read_shadow_stack(const struct task_struct *task, const struct pt_regs *regs,
			      unsigned long *link)
{
	const unsigned long entry = READ_ONCE_NOCHECK(regs->regs[18]) - sizeof(*link);

	if (entry % sizeof(*link) || !jf_is_on_shadow_stack(task, entry))
		return false;
	*link = jf_strip_pac(READ_ONCE_NOCHECK(*(const unsigned long *)entry));
	return true;
}

/*
 * With a shadow call stack, gcc's epilogue reloads only x29 from the frame record, and reloads x30
 * from the shadow stack some instructions later.  In between, the function has no record although
 * x30 is still left over from its last call.  Return true if the interrupted pc in @function may
 * lie between those two reloads.
 *
 * Between the two reloads, the record at x29 and the top of the shadow stack hold different return
 * addresses.  Equal addresses prove nothing if several frames can have that address: a return hook,
 * or the return address of a recursive call.
 */
static __always_inline bool may_be_in_gcc_epilogue(const struct task_struct *task,
						   const struct jf_function *function,
						   const struct pt_regs *regs)
{
	const struct jf_record *record;
	unsigned long newest;

	if (!IS_ENABLED(CONFIG_SHADOW_CALL_STACK) || !IS_ENABLED(CONFIG_CC_IS_GCC))
		return false;
	record = record_at(task, READ_ONCE_NOCHECK(regs->regs[29]));
	return record && read_shadow_stack(task, regs, &newest) &&
	       (newest != link_in(record) || jf_is_return_hook(newest) ||
		((const u8 *)newest > function->start && (const u8 *)newest <= function->end));
}

/*
 * A cheap check that spares most samples the decoding.  @link is the interrupted x30.  Returns true
 * if no return address is lost, which is so in two cases.
 *
 * If @link points into @function, it is left over from a call that the function made, so the
 * function has a record.  That reasoning fails after a direct call of @function itself, whose
 * callee may not have made its record yet.  The reasoning also fails in gcc's epilogues for a
 * shadow call stack: see may_be_in_gcc_epilogue().
 *
 * Otherwise, if the record at x29 holds @link, the chain already has that address.  This doesn't
 * apply to the return trampolines of the graph tracer and of kretprobes, whose address can be the
 * same in many frames.
 */
static __always_inline bool has_its_record(const struct task_struct *task,
					   const struct jf_function *function, unsigned long link,
					   const struct pt_regs *regs)
{
	const u8 *call = (const u8 *)link - JF_INSN_SIZE;
	const struct jf_record *record;

	if (call >= function->start && call < function->end)
		return IS_ALIGNED(link, JF_INSN_SIZE) &&
		       !is_call_of(READ_ONCE(*(const u32 *)call), (unsigned long)call, function) &&
		       !may_be_in_gcc_epilogue(task, function, regs);
	record = record_at(task, READ_ONCE_NOCHECK(regs->regs[29]));
	return record && link == link_in(record) && !jf_is_return_hook(link);
}

/*
 * If @answer says that the return address is on the stack, in a frame record that x29 doesn't point
 * to yet, load the address into *@link.  That record's saved frame pointer must equal the
 * interrupted x29.  If the address is on the shadow call stack, load it from there.  Returns
 * @answer, changed to JF_UNSETTLED if the record fails that check or the address is on no stack.
 */
static struct jf_answer take_link(const struct task_struct *task, struct jf_answer answer,
				  const struct pt_regs *regs, unsigned long *link)
{
	const struct jf_record *record;

	if (answer.finding == JF_IN_SHADOW && !read_shadow_stack(task, regs, link))
		answer.finding = JF_UNSETTLED;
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
	return answer.finding == JF_IN_LINK || answer.finding == JF_ON_STACK ||
	       answer.finding == JF_IN_SHADOW;
}

/*
 * Decode @function from @pc on, and return the lost return address, or 0.  @link is the interrupted
 * x30.  Interrupts are off.
 *
 * A function with no ftrace site may be hand-written, so the answer from one path is accepted only
 * if the address follows a direct call of @function.  Otherwise all paths must give the same
 * answer.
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

/*
 * @regs are the registers that an exception saved when it interrupted compiled code at @pc, in
 * @task.  If the chain of frame records lacks that code's return address, return the address,
 * without its pointer authentication code.  Returns 0 if the chain is complete, or if the answer is
 * unknown.
 */
unsigned long jf_find_lost_return(const struct task_struct *task, unsigned long pc,
				  const struct pt_regs *regs)
{
	unsigned long link = jf_strip_pac(READ_ONCE_NOCHECK(regs->regs[30]));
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
