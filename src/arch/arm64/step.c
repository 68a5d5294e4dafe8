// SPDX-License-Identifier: GPL-2.0
/*
 * Check and apply rows on arm64.  A row gives the stack layout at an address in generated code: how
 * to compute the CFA (the caller's stack pointer), and whether the return address is in a register
 * or a frame record.  A trampoline that is called from a function's ftrace call site has two return
 * addresses: its own, and then that function's.  <arch/registry.h> describes the functions that
 * have no comment here.  All are safe in any context.
 */
#include <linux/ptrace.h>
#include <asm/pointer_auth.h>
#include <arch/abi.h>
#include <arch/registry.h>

#include "step.h"

#define RECORD	((int)sizeof(struct jf_record))

const char *jf_row_fault(const struct jitframe_row *row)
{
	unsigned int in_registers = hweight8(row->flags & JITFRAME_ROW_RA_REGISTERS);
	unsigned int in_records = row->bp ? 1 + (row->cfa != -row->bp) : 0;

	if (row->cfa < 0)
		return "a frame has a negative size";
	if (row->base == JITFRAME_SP && row->bp)
		return "a frame that is found from sp must leave x29 unchanged";
	if (row->base == JITFRAME_BP && !row->bp)
		return "a frame uses x29 without saving the caller's";
	if (row->bp && (-row->bp < RECORD || row->bp % sizeof(long)))
		return "the frame record is outside its frame, or unaligned";
	if (in_records == 2 && row->cfa != RECORD - row->bp)
		return "x29 points neither to the frame record nor just below it";
	if (row->flags & JITFRAME_ROW_DETOUR)
		return in_registers + in_records ? "a detour has a return address" : NULL;
	if (!(in_registers + in_records))
		return "a frame has no return address";
	return in_registers + in_records > 2 ? "a frame has more than two return addresses" : NULL;
}

bool jf_is_kernel_address(unsigned long addr)
{
	return addr >= _PAGE_OFFSET(vabits_actual);
}

unsigned long jf_signature_bits(void)
{
	return GENMASK(63, vabits_actual);
}

/*
 * Read from @regs the return addresses that @row says are in registers, and store them in
 * @addresses, innermost first and without signatures.  Returns how many: at most JF_MAX_RETURNS.
 */
unsigned int jf_read_returns(const struct jitframe_row *row, const struct pt_regs *regs,
			     unsigned long *addresses)
{
	const struct jf_cpu_reg *reg;
	unsigned int count = 0;

	for (reg = JF_CPU.returns; reg < JF_CPU.returns + ARRAY_SIZE(JF_CPU.returns); reg++) {
		unsigned long value;

		if (!(row->flags & reg->flag))
			continue;
		value = READ_ONCE_NOCHECK(regs->regs[reg->dwarf]);
		addresses[count++] = jf_strip_pac(value);
	}
	/* If the function's entry jumped here instead of calling, both hold the same address. */
	return count == 2 && addresses[0] == addresses[1] ? 1 : count;
}

/*
 * @row says that the return address is in a register, but the frame's ip is itself a return
 * address, so the code has made a call before pushing a frame record.  Only the ftrace call site at
 * a function's entry does that.  Its call overwrote x30, and the function's own return address is
 * in x9.
 */
static enum jf_stat step_from_site(const struct jitframe_row *row, struct jitframe_frame *caller,
				   const struct pt_regs *regs)
{
	if (!regs || row->base != JITFRAME_SP)
		return JF_MISS_NO_REGS;
	caller->ip = jf_strip_pac(READ_ONCE_NOCHECK(regs->regs[9]));
	return JF_HIT;
}

/*
 * The frame was interrupted with its return address in a register.  If there are two addresses,
 * keep @regs in @caller, so that step_from_site() can read the second at the next step.
 */
static enum jf_stat step_by_registers(const struct jitframe_row *row, struct jitframe_frame *caller,
				      const struct pt_regs *regs)
{
	unsigned long addresses[JF_MAX_RETURNS];

	if (!regs)
		return JF_MISS_NO_REGS;
	if (jf_read_returns(row, regs, addresses) == 2)
		caller->regs = regs;
	caller->ip = addresses[0];
	return JF_HIT;
}

enum jf_stat jf_step(const struct jf_rule *rule, struct jitframe_frame *frame,
		     unsigned long stack_end)
{
	const struct jitframe_row *row = &rule->row;
	const unsigned long base = row->base == JITFRAME_SP ? frame->sp : frame->bp;
	const struct jf_record *record = (const void *)base;
	struct jitframe_frame caller = { .sp = base + row->cfa, .bp = frame->bp };
	enum jf_stat outcome = JF_HIT;

	if (base < frame->sp || caller.sp < base || caller.sp > stack_end || base % sizeof(long))
		return JF_MISS_BAD_STACK;

	if (rule->resume) {
		caller.ip = rule->resume;
		caller.exact = true;
	} else if (!(row->flags & JITFRAME_ROW_RA_REGISTERS)) {
		caller.ip = jf_strip_pac(READ_ONCE_NOCHECK(record->lr));
		caller.bp = READ_ONCE_NOCHECK(record->fp);
	} else if (frame->exact) {
		outcome = step_by_registers(row, &caller, frame->regs);
	} else {
		outcome = step_from_site(row, &caller, frame->regs);
	}
	if (outcome)
		return outcome;

	/*
	 * A trampoline pushes two frame records.  The upper one is on behalf of the traced
	 * function, which has not pushed its own yet.  If we have just stepped to that record,
	 * count it as part of the caller's frame, so that it isn't below sp at the next step.
	 */
	if (row->bp && caller.bp == caller.sp + row->bp)
		caller.sp = caller.bp;
	*frame = caller;
	return JF_HIT;
}

/* On arm64, a traced function always calls its BPF trampoline, so there is nothing to change. */
unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows)
{
	return 0;
}

bool jf_has_false_frames __read_mostly;

/*
 * A struct_ops trampoline is called like any function, so x9 holds no return address.  If one of
 * its @rows names x9 all the same, the kernel has given it a tracing trampoline's prologue.  Set
 * jf_has_false_frames then, so that false_frames.c leaves the value of x9 out of later traces.
 */
void jf_note_struct_ops(const struct jitframe_row *rows, unsigned int nr_rows)
{
	while (nr_rows--)
		if (rows[nr_rows].flags & JITFRAME_ROW_RA_X9)
			WRITE_ONCE(jf_has_false_frames, true);
}
