// SPDX-License-Identifier: GPL-2.0
/* Find the return address of compiled code that was interrupted while it had no frame record. */
#include <linux/uaccess.h>
#include <asm/perf_event.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>
#include <arch/layout.h>

#include "compat/kallsyms.h"
#include "hook/compiled.h"
#include "hook/frameless.h"

#define LONGEST_CALL	7	/* from its opcode on */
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

/* What the word at @slot follows, if it is a return address. */
enum call { NO_CALL, SOME_CALL, CALL_OF_FUNCTION };

static enum call call_before(unsigned long slot, const struct jf_function *function)
{
	u8 code[LONGEST_CALL], *opcode;
	unsigned long ip;
	s32 distance;

	if (copy_from_kernel_nofault(&ip, (void *)slot, sizeof(ip)) ||
	    ip < __START_KERNEL_map || ip >= MODULES_END ||
	    copy_from_kernel_nofault(code, (void *)ip - sizeof(code), sizeof(code)))
		return NO_CALL;
	memcpy(&distance, code + sizeof(code) - sizeof(distance), sizeof(distance));
	if (code[sizeof(code) - CALL_INSN_SIZE] == CALL_INSN_OPCODE)
		return (const u8 *)ip + distance == function->start ? CALL_OF_FUNCTION : SOME_CALL;
	for (opcode = code; opcode < code + sizeof(code) - 1; opcode++)
		if (opcode[0] == 0xff && (opcode[1] & 0x38) == 0x10)
			return SOME_CALL;
	return NO_CALL;
}

/*
 * A function with no tracing site may be hand-written.  It may even jump by a return, as ftrace's
 * does to a BPF trampoline.  So one path is enough only if the address follows a call of it.
 */
static struct jf_answer vouch_for(struct jf_answer answer, const u8 *pc,
				  const struct jf_function *function, unsigned long sp)
{
	const enum call call = call_before(sp + answer.offset, function);
	struct jf_answer all = { JF_UNSETTLED };

	if (call == CALL_OF_FUNCTION)
		return answer;
	if (call == SOME_CALL)
		all = jf_read_ahead(pc, function, JF_ALL_PATHS);
	if (all.finding == JF_ON_STACK && all.offset != answer.offset)
		all.finding = JF_UNSETTLED;
	return all;
}

/*
 * Most samples need no reading.  A lost address lies between @sp and the record at @bp, so the
 * chain is whole if no word there could be one.
 */
static __always_inline bool has_its_record(unsigned long sp, unsigned long bp)
{
	unsigned long text, size = jf_vmlinux_text(&text), word;

	if (bp - sp > MOST_SEARCHED || sp < PAGE_OFFSET)
		return false;
	for (; sp < bp; sp += sizeof(word)) {
		__get_kernel_nofault(&word, sp, unsigned long, unmapped);
		if (word >= text && (word - text < size || word - MODULES_VADDR < MODULES_LEN))
			return false;
	}
	return true;
unmapped:
	return false;
}

static noinline struct jf_answer read_code(const struct pt_regs *regs, unsigned long sp)
{
	const u8 *pc = next_instruction(regs);
	struct jf_function function;
	struct jf_answer answer;

	if (!pc)
		return (struct jf_answer){ JF_UNSETTLED };
	if (!jf_find_function(pc, &function))
		return (struct jf_answer){ JF_OUTSIDE };
	answer = jf_read_ahead(pc, &function, JF_ONE_PATH);
	if (answer.finding != JF_ON_STACK || function.site)
		return answer;
	return vouch_for(answer, pc, &function, sp);
}

/* The address of the word that holds it; or 0, if it has a record, or that is unknown. */
unsigned long jf_find_lost_return(const struct pt_regs *regs)
{
	const unsigned long sp = READ_ONCE_NOCHECK(regs->sp);
	struct jf_answer answer;
	unsigned long flags;

	if (!jf_may_read_ahead())
		return 0;
	if (has_its_record(sp, READ_ONCE_NOCHECK(regs->bp))) {
		jf_count(JF_COMPILED_WHOLE);
		return 0;
	}
	raw_local_irq_save(flags);
	answer = read_code(regs, sp);
	raw_local_irq_restore(flags);
	jf_count_finding(answer.finding);
	return answer.finding == JF_ON_STACK ? sp + answer.offset : 0;
}
