// SPDX-License-Identifier: GPL-2.0
/* Find the return address of compiled code that was interrupted while it had no frame record. */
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
#define MOST_SEARCHED	(48 * sizeof(long))

/*
 * The instruction that is to run next, or NULL.  Read from one byte further on, it would be any
 * other, and that is where ip is after a breakpoint.
 */
static const u8 *next_instruction(const struct pt_regs *regs)
{
	const u8 *ip = (const u8 *)READ_ONCE_NOCHECK(regs->ip);
	const struct kprobe *probe = jf_kprobe_at(ip - INT3_INSN_SIZE);
	struct jf_op op;

	/* PEBS gives the ip of one moment with the stack of another. */
	if (READ_ONCE_NOCHECK(regs->flags) & PERF_EFLAGS_EXACT)
		return NULL;
	/* Only an NMI sees the breakpoint of a patch being handled, on the interrupted stack. */
	if (in_nmi() && READ_ONCE_NOCHECK(regs->sp) - (unsigned long)regs < 2 * sizeof(*regs) &&
	    jf_text_is_being_patched())
		return NULL;
	if (!probe)
		return ip;
	if (kprobe_ftrace((struct kprobe *)probe))
		return ip - INT3_INSN_SIZE;
	/* An instruction of one byte may have run already. */
	jf_decode(&probe->opcode, 1, &op);
	return op.flow == JF_INVALID ? ip - INT3_INSN_SIZE : NULL;
}

/*
 * The target of the call before the address at @slot: SOMETHING if indirect, and 0 for no call.
 * The caller has checked that @slot is on a stack.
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
	/* An indirect call has from 2 to 7 bytes, after any prefix. */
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
 * A function with no tracing site may be hand-written.  It may even jump by a return, as ftrace's
 * does to a BPF trampoline.  So one path is enough only if the address follows a call of it.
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

/* Does no word from @sp to @bp point into @size bytes at @start, or after a call in a module? */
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
 * Most samples need no reading ahead.  A lost address would lie between @sp and the record at @bp.
 * Unless the two are far apart, the caller has checked that both are on one stack.
 */
static __always_inline bool has_no_lost_address(unsigned long sp, unsigned long bp)
{
	unsigned long text, size = jf_vmlinux_text(&text);

	return bp - sp <= MOST_SEARCHED && holds_no_address(sp, bp, text, size, true);
}

/* A record that a call of @function led to is its own, unless that has called itself since. */
static bool has_its_record(const struct jf_function *function, unsigned long sp, unsigned long bp)
{
	const unsigned long start = (unsigned long)function->start;

	return bp - sp <= MOST_SEARCHED && callee_before(bp + sizeof(bp)) == start &&
	       holds_no_address(sp, bp, start, function->end - function->start, false);
}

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
 * @ip counts only without @regs.
 *
 * @sp and @bp can hold anything: an NMI at the entry of a system call sees the values that user
 * space chose.  So nothing is read unless it is on one of @task's stacks.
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
	/* If @bp can't be a record on this stack, make it too far from @sp to be looked at. */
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

/* The address of the word that holds it; or 0, if it has a record, or that is unknown. */
unsigned long jf_find_lost_return(struct task_struct *task, const struct pt_regs *regs)
{
	return find(task, regs, 0, READ_ONCE_NOCHECK(regs->sp), READ_ONCE_NOCHECK(regs->bp));
}

/* As jf_find_lost_return(), where a detour left the code.  The instruction at @ip is to run next. */
unsigned long jf_find_lost_return_at(struct task_struct *task, unsigned long ip, unsigned long sp,
				     unsigned long bp)
{
	return find(task, NULL, ip, sp, bp);
}
