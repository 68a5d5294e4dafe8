// SPDX-License-Identifier: GPL-2.0
/*
 * Check and apply rows on x86-64.  A row gives the stack layout at an address in generated code:
 * how to compute the CFA (the caller's stack pointer after the return), and where rbp is saved.  A
 * "detour" is code that was entered by a jump, and so has no return address.  <arch/registry.h>
 * describes the functions that have no comment here.  All are safe in any context.
 */
#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <asm/ibt.h>
#include <asm/text-patching.h>
#include <arch/registry.h>

#include "compat/kallsyms.h"
#include "registry/registry.h"
#include "step.h"

#define WORD	sizeof(unsigned long)

const char *jf_row_fault(const struct jitframe_row *row)
{
	/* The smallest possible frame: the return address, or nothing in a detour. */
	int least = row->flags & JITFRAME_ROW_DETOUR ? 0 : WORD;

	if (row->cfa < least)
		return "a frame has no room for the return address";
	if (row->bp && (-row->bp <= least || row->bp % WORD ||
			(row->base == JITFRAME_SP && -row->bp > row->cfa)))
		return "the saved rbp is outside its frame, or unaligned";
	if (!row->bp && row->base == JITFRAME_BP)
		return "a frame uses rbp without saving the caller's";
	return NULL;
}

bool jf_is_kernel_address(unsigned long addr)
{
	return (long)addr < 0;
}

unsigned long jf_signature_bits(void)
{
	return 0;
}

/*
 * A kprobe's detour saves a pt_regs just below @cfa.  While the kprobe's handler runs, the ip field
 * of that pt_regs holds the probed address @origin plus 1, which serves as a return address into
 * the probed function.  Return the address of that field if it is at or above @sp and holds that
 * value.  Otherwise return 0.
 */
static unsigned long detour_ip_slot(unsigned long cfa, unsigned long sp, unsigned long origin)
{
	unsigned long slot = cfa - sizeof(struct pt_regs) + offsetof(struct pt_regs, ip);

	return slot >= sp && jf_read_stack(slot) == origin + 1 ? slot : 0;
}

/*
 * Compute the registers of @frame's caller from the row in @rule, and store them in @caller.  The
 * stack is read only between @frame->sp and @stack_end.  Returns JF_HIT or a JF_MISS_* reason.
 */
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

/* Return the value in @regs of the register that has @number in the encoding of instructions. */
unsigned long jf_read_register(const struct pt_regs *regs, unsigned int number)
{
	const unsigned long *const values[] = {
		&regs->ax, &regs->cx, &regs->dx, &regs->bx, &regs->sp, &regs->bp, &regs->si,
		&regs->di, &regs->r8, &regs->r9, &regs->r10, &regs->r11,
		&regs->r12, &regs->r13, &regs->r14, &regs->r15,
	};

	return READ_ONCE_NOCHECK(*values[number]);
}

/* If a 5-byte call or jump with @opcode is at @addr, return its target.  Otherwise return 0. */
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
 * A trampoline that runs at a function's entry (JITFRAME_AT_ENTRY) is going to return to @ip.
 * Decide which address the unwinder must look up for that frame.
 *
 * Normally @ip follows a call, and the unwinder must look up @ip - 1, since the instruction after a
 * call may have a different stack layout.  But livepatch makes the trampoline return to the first
 * byte of the replacement function.  Then @ip - 1 is in an unrelated function, and the unwinder
 * must look up @ip itself.
 */
enum jf_return jf_classify_return(unsigned long ip)
{
	unsigned long callee = branch_target(ip - CALL_INSN_SIZE, CALL_INSN_OPCODE), offset;

	/*
	 * @ip is a real return address if the call before it leads to generated code: either
	 * directly, or to a function whose first instruction, after any ENDBR, jumps there.
	 */
	if (callee && (starts_region(callee) ||
		       starts_region(branch_target(callee, JMP32_INSN_OPCODE)) ||
		       starts_region(branch_target(callee + ENDBR_INSN_SIZE, JMP32_INSN_OPCODE))))
		return JF_AFTER_CALL;
	if (!jf_starts_symbol(ip))
		return JF_AFTER_CALL;

	/*
	 * @ip is a function's first byte.  But where ftrace jumps to trampolines, the return
	 * address is that of the traced function's caller.  If the bytes before @ip look like a
	 * call, @ip may also be the return address of a call that ends the previous function and
	 * never returns.
	 */
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_JMP) && callee &&
	    jf_symbol_offset(callee, &offset))
		return JF_EITHER;
	return JF_FIRST_BYTE;
}

enum jf_stat jf_step(const struct jf_rule *rule, struct jitframe_frame *frame,
		     unsigned long stack_end)
{
	enum jf_return kind = JF_AFTER_CALL;
	struct jf_caller caller;
	enum jf_stat outcome;
	unsigned long ip;

	outcome = jf_apply_rule(rule, frame, stack_end, &caller);
	if (outcome)
		return outcome;

	ip = rule->resume ?: jf_read_stack(caller.ip_slot);
	if (!rule->resume && (rule->flags & JITFRAME_AT_ENTRY))
		kind = jf_classify_return(ip);
	if (kind == JF_EITHER)
		return JF_MISS_AMBIGUOUS;

	*frame = (struct jitframe_frame){
		.ip = ip,
		.sp = caller.sp,
		.bp = caller.bp,
		.exact = rule->resume || kind == JF_FIRST_BYTE,
	};
	return JF_HIT;
}
