// SPDX-License-Identifier: GPL-2.0
/*
 * Find the return address of a compiled function that was interrupted while it had no frame record:
 * in its prologue or epilogue, or in a leaf function.  The frame-pointer unwinder would skip such a
 * function's caller, so that address is called "lost".
 *
 * Cheap checks of the stack rule out most samples.  For the rest, jf_read_ahead() decodes the
 * function from the interrupted instruction on.  See docs/compiled.md.
 */
#include <linux/uaccess.h>
#include <asm/perf_event.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>
#include <arch/layout.h>

#include "compat/kallsyms.h"
#include "compiled/compiled.h"
#include "hook/trust.h"
#include "step.h"
#include "unexported.h"
#include "unwinder.h"

#define INDIRECT_CALLEE	1
#define MOST_SEARCHED	(48 * sizeof(long))	/* bytes of stack that the cheap checks scan */

/*
 * Return the first byte of the instruction that the code interrupted at @regs will run next, or
 * NULL if that is uncertain.  It is normally regs->ip.  But after an int3, regs->ip points one byte
 * into the probed instruction.  Decoding from there would give garbage, so step back to its first
 * byte.
 */
static const u8 *next_instruction(const struct pt_regs *regs)
{
	const u8 *ip = (const u8 *)READ_ONCE_NOCHECK(regs->ip);
	const struct kprobe *probe = jf_kprobe_at(ip - INT3_INSN_SIZE);
	struct jf_op op;

	/*
	 * This flag marks registers whose ip comes from a PEBS record.  The CPU ran on after it
	 * wrote the record, so the stack no longer matches that ip.
	 */
	if (READ_ONCE_NOCHECK(regs->flags) & PERF_EFLAGS_EXACT)
		return NULL;
	/*
	 * While the kernel patches code, @regs may be those of a temporary int3, which leaves ip
	 * inside an instruction and has no kprobe to tell us so.  Only an NMI can interrupt the
	 * handler of that int3.  Such registers are saved on the interrupted stack, just below
	 * regs->sp, unlike the NMI's own.
	 */
	if (in_nmi() && READ_ONCE_NOCHECK(regs->sp) - (unsigned long)regs < 2 * sizeof(*regs) &&
	    jf_text_is_being_patched())
		return NULL;
	if (!probe)
		return ip;
	/* An ftrace-based kprobe imitates an int3: its handlers see ip one byte past the probe. */
	if (kprobe_ftrace((struct kprobe *)probe))
		return ip - INT3_INSN_SIZE;
	/*
	 * There is a kprobe at ip - 1.  If the probed instruction is longer than one byte, so that
	 * its first byte alone doesn't decode, ip must come from the int3.  If it is one byte long,
	 * there is no telling whether it has run already.
	 */
	jf_decode(&probe->opcode, 1, &op);
	return op.flow == JF_INVALID ? ip - INT3_INSN_SIZE : NULL;
}

/*
 * Treat the stack word at @slot as a return address, and return the target of the call instruction
 * that precedes that address.  Returns INDIRECT_CALLEE if the bytes there look like an indirect
 * call, and 0 if they are no call.  The caller has checked that @slot is on a stack.
 */
static __always_inline unsigned long callee_before(unsigned long slot)
{
	const unsigned long ip = jf_read_stack(slot);
	unsigned long code;
	unsigned int i;

	if (ip < __START_KERNEL_map || ip >= MODULES_END)
		return 0;
	__get_kernel_nofault(&code, ip - sizeof(code), unsigned long, unmapped);
	if ((u8)(code >> 24) == CALL_INSN_OPCODE)
		return ip + (s32)(code >> 32);
	/*
	 * Look for opcode 0xff with ModRM.reg 2.  Without prefixes, such a call has 2 to 7 bytes.
	 */
	for (i = 1; i <= 6; i++)
		if ((code >> 8 * i & 0x38ff) == 0x10ff)
			return INDIRECT_CALLEE;
unmapped:
	return 0;
}

/* Does the function at @callee begin with a jump to @start, as memcpy() does? */
static bool starts_with_jump_to(const u8 *callee, const u8 *start)
{
	struct jf_cursor cursor = { .at = callee, .takes_branches = true };
	struct jf_function function;

	if (!jf_find_function(callee, &function) || function.is_gap)
		return false;
	cursor.start = function.start;
	cursor.end = function.end;
	cursor.limit = min(callee + ENDBR_INSN_SIZE + 1, function.end);
	return jf_follow(&cursor) == JF_JUMPS && !cursor.state.all && cursor.target == start;
}

/*
 * @answer came from reading one path from @pc, in a @function that has no ftrace site.  Such a
 * function may be hand-written, and may even use ret as a jump, as ftrace's assembly does to enter
 * a BPF trampoline.  So check the supposed return address, at @sp + answer.offset.
 *
 * If it follows a direct call of @function, or of a stub that jumps to @function, return @answer.
 * If it follows no call at all, give up.  Otherwise require all paths from @pc to agree.
 */
static struct jf_answer confirm_answer(struct jf_answer answer, const u8 *pc,
				       const struct jf_function *function, unsigned long sp)
{
	const u8 *callee = (const u8 *)callee_before(sp + answer.offset);
	struct jf_answer all;

	if (!callee)
		return (struct jf_answer){ JF_UNSETTLED };
	if (callee == function->start || starts_with_jump_to(callee, function->start))
		return answer;
	all = jf_read_ahead(pc, function, JF_ALL_PATHS);
	if (all.finding == JF_ON_STACK && all.offset != answer.offset)
		all.finding = JF_UNSETTLED;
	return all;
}

/*
 * Return true if no stack word from @sp up to @bp points into the @size bytes at @start.  With
 * @in_modules, no word may point just after a call instruction in the module area either.
 */
static __always_inline bool holds_no_address(unsigned long sp, unsigned long bp,
					     unsigned long start, unsigned long size,
					     bool in_modules)
{
	unsigned long word;

	for (; sp < bp; sp += sizeof(word)) {
		word = jf_read_stack(sp);
		if (word >= start && (word - start < size ||
				      (in_modules && word >= MODULES_VADDR && callee_before(sp))))
			return false;
	}
	return true;
}

/*
 * A cheap check that spares most samples the decoding.  A lost return address would lie on the
 * stack between @sp and the frame record at @bp.  Return true if no word there can be a return
 * address into vmlinux or the module area.  The caller has ensured that if @bp is at most
 * MOST_SEARCHED above @sp, both are on the same stack.
 */
static __always_inline bool has_no_lost_address(unsigned long sp, unsigned long bp)
{
	unsigned long text, size = jf_vmlinux_text(&text);

	return bp - sp <= MOST_SEARCHED && holds_no_address(sp, bp, text, size, true);
}

/*
 * Is the frame record at @bp that of the interrupted call of @function?  It is if its return
 * address follows a direct call of @function, unless the function has since called itself.  In that
 * case a return address into @function would lie between @sp and @bp, so check that there is none.
 */
static bool has_its_record(const struct jf_function *function, unsigned long sp, unsigned long bp)
{
	const unsigned long start = (unsigned long)function->start;

	return bp - sp <= MOST_SEARCHED && callee_before(bp + sizeof(bp)) == start &&
	       holds_no_address(sp, bp, start, function->end - function->start, false);
}

/*
 * Look up the interrupted function, and decode it if necessary.  @end is the end of the stack that
 * holds @sp.  The other arguments are those of find().  Interrupts are off.
 */
static noinline struct jf_answer read_code(const struct pt_regs *regs, unsigned long ip,
					   unsigned long sp, unsigned long bp, unsigned long end)
{
	const u8 *pc = regs ? next_instruction(regs) : (const u8 *)ip;
	struct jf_function function;
	struct jf_answer answer;

	if (!pc)
		return (struct jf_answer){ JF_UNSETTLED };
	if (!jf_find_function(pc, &function))
		return (struct jf_answer){ JF_OUTSIDE };
	if (has_its_record(&function, sp, bp))
		return (struct jf_answer){ JF_WHOLE };
	answer = jf_read_ahead(pc, &function, JF_ONE_PATH);
	if (answer.finding != JF_ON_STACK)
		return answer;
	if (sp + answer.offset > end - sizeof(long))
		return (struct jf_answer){ JF_UNSETTLED };
	return function.site ? answer : confirm_answer(answer, pc, &function, sp);
}

/* The end of the stack of @task that holds @sp, or 0 if none does. */
static __always_inline unsigned long end_of_stack_at(struct task_struct *task, unsigned long sp)
{
	const unsigned long start = (unsigned long)task_stack_page(task);
	struct stack_info stack JF_NOT_CLEARED;

	if (likely(sp - start < THREAD_SIZE))
		return start + THREAD_SIZE;
	return jf_get_stack_info(sp, task, &stack, NULL) ? 0 : (unsigned long)stack.end;
}

/*
 * Return the address of the stack slot that holds the lost return address, or 0.  The interrupted
 * instruction is taken from @regs, or is at @ip if @regs is NULL.
 *
 * @sp and @bp can hold anything: an NMI at the entry of a system call sees the values that user
 * space chose.  So nothing is read through them unless it is on one of @task's stacks.
 */
static __always_inline unsigned long find(struct task_struct *task, const struct pt_regs *regs,
					  unsigned long ip, unsigned long sp, unsigned long bp)
{
	struct jf_answer answer;
	unsigned long flags, end;

	if (!jf_may_read_ahead() || sp % sizeof(long))
		return 0;
	end = end_of_stack_at(task, sp);
	if (!end)
		return 0;
	/*
	 * If a record at @bp would extend past this stack's end, set @bp to 0.  Then bp - sp wraps
	 * around to more than MOST_SEARCHED, as for any @bp below @sp, and nothing is read there.
	 */
	if (bp > end - 2 * sizeof(long))
		bp = 0;
	if (has_no_lost_address(sp, bp)) {
		jf_count(JF_COMPILED_WHOLE);
		return 0;
	}
	raw_local_irq_save(flags);
	answer = read_code(regs, ip, sp, bp, end);
	raw_local_irq_restore(flags);
	jf_count_finding(answer.finding);
	return answer.finding == JF_ON_STACK ? sp + answer.offset : 0;
}

/*
 * @regs are the registers of compiled code that an exception interrupted in @task.  If that code
 * has no frame record, return the address of the stack slot that holds its return address.  Returns
 * 0 if it has a record, or if the answer is unknown.
 */
unsigned long jf_find_lost_return(struct task_struct *task, const struct pt_regs *regs)
{
	return find(task, regs, 0, READ_ONCE_NOCHECK(regs->sp), READ_ONCE_NOCHECK(regs->bp));
}

/*
 * Like jf_find_lost_return(), for a function that has jumped to a detour: out-of-line code, such as
 * an optimised kprobe's buffer, which is entered without a call.  @ip is the function's next
 * instruction, and @sp and @bp are the values that its registers have there.
 */
unsigned long jf_find_lost_return_at(struct task_struct *task, unsigned long ip, unsigned long sp,
				     unsigned long bp)
{
	return find(task, NULL, ip, sp, bp);
}
