/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stack walks from made-up or corrupt registers, for jf_target.ko.  arch/CPU/corrupt.c implements
 * the functions for each CPU.
 */
#ifndef _JFT_CORRUPT_H
#define _JFT_CORRUPT_H

#include <linux/ptrace.h>
#include <linux/random.h>

#define JUNK_WORDS	64

/*
 * Return a random word that an unwinder might follow: usually an address near @code or in @stack.
 */
static inline unsigned long plausible_junk(unsigned long code, const unsigned long *stack)
{
	u32 random = get_random_u32();

	if (random % 8 == 0)
		return get_random_u64();
	if (random % 8 < 4)
		return (unsigned long)(stack + (random >> 8) % JUNK_WORDS) + (random % 64 == 1);
	return code + (random >> 8) % 64;
}

/*
 * Unwind from addresses near @code over many stacks of random words, and dump the last such stack
 * to the log.  Returns 0, -ELOOP if a walk doesn't end, or -ENOENT if a kernel symbol is missing.
 */
int jft_walk_corrupt_stacks(unsigned long code);

/*
 * Walk the stack from @regs.  jft_save_trace_from() stores the frames in @trace and returns their
 * number.  jft_dump_from() prints them to the log as an oops would, and returns 0.  Both return
 * -ENOENT if a kernel symbol is missing.
 */
int jft_save_trace_from(struct pt_regs *regs, unsigned long *trace, unsigned int size);
int jft_dump_from(struct pt_regs *regs);

/*
 * @edge is the end of some mapped memory, and an unmapped page follows it.  Set up @regs so that an
 * unwinder that trusts them reads that page: rsp points at the last word before @edge, and rbp
 * beyond @edge.  On arm64, x29 points at that last word, and x30 beyond @edge.
 */
void point_registers_at(struct pt_regs *regs, unsigned long edge);

#endif /* _JFT_CORRUPT_H */
