/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFT_CORRUPT_H
#define _JFT_CORRUPT_H

#include <linux/ptrace.h>
#include <linux/random.h>

#define JUNK_WORDS	64

static inline unsigned long plausible_junk(unsigned long code, const unsigned long *stack)
{
	u32 random = get_random_u32();

	if (random % 8 == 0)
		return get_random_u64();
	if (random % 8 < 4)
		return (unsigned long)(stack + (random >> 8) % JUNK_WORDS) + (random % 64 == 1);
	return code + (random >> 8) % 64;
}

/* Each CPU's: unwind from @code over stacks of junk.  Every walk must end, and one is dumped. */
int jft_walk_corrupt_stacks(unsigned long code);

/* Each CPU has these too.  They return the number of frames, or an error. */
int jft_save_trace_from(struct pt_regs *regs, unsigned long *trace, unsigned int size);
int jft_dump_from(struct pt_regs *regs);

/* Make the registers from which a frame is found point to just below and just above @edge. */
void point_registers_at(struct pt_regs *regs, unsigned long edge);

#endif /* _JFT_CORRUPT_H */
