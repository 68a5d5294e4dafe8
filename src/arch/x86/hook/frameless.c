// SPDX-License-Identifier: GPL-2.0
/* Find the return address of compiled code that was interrupted while it had no frame record. */
#include <linux/uaccess.h>
#include <asm/perf_event.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>
#include <arch/layout.h>

#include "hook/compiled.h"
#include "hook/frameless.h"

#define LONGEST_CALL	7	/* from its opcode on */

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

/* Hand-written code may jump by a return, as ftrace's does to a BPF trampoline. */
static bool follows_call(unsigned long slot)
{
	u8 code[LONGEST_CALL], *opcode;
	unsigned long ip;

	if (copy_from_kernel_nofault(&ip, (void *)slot, sizeof(ip)) ||
	    ip < __START_KERNEL_map || ip >= MODULES_END ||
	    copy_from_kernel_nofault(code, (void *)ip - sizeof(code), sizeof(code)))
		return false;
	for (opcode = code; opcode < code + sizeof(code) - 1; opcode++)
		if (opcode[0] == 0xff && (opcode[1] & 0x38) == 0x10)
			return true;
	return code[sizeof(code) - CALL_INSN_SIZE] == CALL_INSN_OPCODE;
}

/* The address of the word that holds it; or 0, if it has a record, or that is unknown. */
unsigned long jf_find_lost_return(const struct pt_regs *regs)
{
	struct jf_answer answer = { JF_UNSETTLED };
	struct jf_function function;
	unsigned long flags, slot;
	const u8 *pc;

	if (!jf_may_read_ahead())
		return 0;
	raw_local_irq_save(flags);
	pc = next_instruction(regs);
	if (pc)
		answer = jf_read_ahead(pc, &function);
	raw_local_irq_restore(flags);

	slot = READ_ONCE_NOCHECK(regs->sp) + answer.offset;
	if (answer.finding == JF_ON_STACK && !function.site && !follows_call(slot))
		answer.finding = JF_UNSETTLED;
	jf_count_finding(answer.finding);
	return answer.finding == JF_ON_STACK ? slot : 0;
}
