// SPDX-License-Identifier: GPL-2.0
/* Stack walks from made-up or corrupt registers on arm64; corrupt.h documents the functions. */
#include <linux/stacktrace.h>
#include <asm/stacktrace.h>

#include "corrupt.h"
#include "lookup.h"

IMPORT(stack_trace_save_regs);
IMPORT(dump_backtrace);

int jft_save_trace_from(struct pt_regs *regs, unsigned long *trace, unsigned int size)
{
	if (!static_call_query(jft_stack_trace_save_regs) && !BIND(stack_trace_save_regs))
		return -ENOENT;
	return CALL(stack_trace_save_regs)(regs, trace, size, 0);
}

int jft_dump_from(struct pt_regs *regs)
{
	if (!BIND(dump_backtrace))
		return -ENOENT;
	regs->pstate = PSR_MODE_EL1h;
	CALL(dump_backtrace)(regs, current, KERN_INFO);
	return 0;
}

void point_registers_at(struct pt_regs *regs, unsigned long edge)
{
	regs->regs[29] = edge - sizeof(long);
	regs->regs[30] = edge + 8 * sizeof(long);
}

/*
 * Some of the random words are addresses in el1h_64_irq.  A frame record with such a return address
 * makes the random words next to it look like the pt_regs of an exception.
 */
int jft_walk_corrupt_stacks(unsigned long code)
{
	const unsigned long entry = (unsigned long)lookup("el1h_64_irq");
	static unsigned long trace[2 * JUNK_WORDS];
	unsigned long stack[JUNK_WORDS];
	struct pt_regs regs;
	int round, i;

	if (!entry || !BIND(stack_trace_save_regs))
		return -ENOENT;
	for (round = 0; round < 2000; round++) {
		for (i = 0; i < JUNK_WORDS; i++)
			stack[i] = plausible_junk(get_random_u32() % 4 ? code : entry, stack);
		regs = (struct pt_regs){
			.pstate = PSR_MODE_EL1h,
			.pc = code + round % 16 * AARCH64_INSN_SIZE,
			.sp = (unsigned long)(&regs + 1),
		};
		for (i = 0; i < ARRAY_SIZE(regs.regs); i++)
			regs.regs[i] = plausible_junk(code, stack);
		if (CALL(stack_trace_save_regs)(&regs, trace, ARRAY_SIZE(trace), 0) ==
		    ARRAY_SIZE(trace))
			return -ELOOP;
	}
	if (jft_dump_from(&regs))
		return -ENOENT;
	pr_info("jf_target: dumped\n");
	return 0;
}
