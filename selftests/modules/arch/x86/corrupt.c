// SPDX-License-Identifier: GPL-2.0
/* Stack walks from made-up or corrupt registers on x86-64; corrupt.h documents the functions. */
#include <linux/stacktrace.h>
#include <asm/kdebug.h>
#include <asm/unwind.h>

#include "corrupt.h"
#include "lookup.h"

IMPORT(show_stack_regs);
IMPORT(stack_trace_save_regs);

int jft_save_trace_from(struct pt_regs *regs, unsigned long *trace, unsigned int size)
{
	if (!static_call_query(jft_stack_trace_save_regs) && !BIND(stack_trace_save_regs))
		return -ENOENT;
	return CALL(stack_trace_save_regs)(regs, trace, size, 0);
}

int jft_dump_from(struct pt_regs *regs)
{
	if (!BIND(show_stack_regs))
		return -ENOENT;
	CALL(show_stack_regs)(regs);
	return 0;
}

void point_registers_at(struct pt_regs *regs, unsigned long edge)
{
	regs->sp = edge - sizeof(long);
	regs->bp = edge + 8 * sizeof(long);
}

int jft_walk_corrupt_stacks(unsigned long code)
{
	unsigned long stack[JUNK_WORDS];
	struct unwind_state state;
	struct pt_regs regs;
	int round, i;

	for (round = 0; round < 2000; round++) {
		for (i = 0; i < JUNK_WORDS; i++)
			stack[i] = plausible_junk(code, stack);
		regs = (struct pt_regs){
			.cs = __KERNEL_CS,
			.ip = code + round % 64,
			.sp = round % 16 ? (unsigned long)stack : plausible_junk(code, stack),
			.bp = plausible_junk(code, stack),
			.dx = plausible_junk(code, stack),
		};
		unwind_start(&state, current, &regs, NULL);
		for (i = 0; !unwind_done(&state); i++) {
			if (i > THREAD_SIZE)
				return -ELOOP;
			unwind_next_frame(&state);
		}
	}
	if (jft_dump_from(&regs))
		return -ENOENT;
	pr_info("jf_target: dumped\n");
	return 0;
}
