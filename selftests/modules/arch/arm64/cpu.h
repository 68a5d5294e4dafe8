/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of the oracle's arm64 code: see oracle.h. */
#ifndef _JFO_CPU_H
#define _JFO_CPU_H

#define JFO_ADDS_FRAMES	true

extern enum jfo_phase { IDLE, STARTING, STEPPING, WAKING } jfo_phase;

void jfo_trap_each_step(enum jfo_phase phase);

/* In call.S. */
void jfo_wake_point(void);
unsigned long jfo_wake(void);

static __always_inline long jfo_call(const struct pt_regs *regs, syscall_fn_t function)
{
	return function(regs);
}

static __always_inline void jfo_start_stepping(void)
{
	jfo_trap_each_step(STARTING);
	barrier();
}

/* End the single-stepping: the next trap sees jfo_phase == IDLE, and turns stepping off. */
static __always_inline void jfo_stop_stepping(void)
{
	WRITE_ONCE(jfo_phase, IDLE);
	asm volatile("nop; nop" : : : "memory");
}

static inline u32 jfo_instruction_at(unsigned long addr)
{
	return READ_ONCE(*(u32 *)addr);
}

static inline bool jfo_on_same_stack(unsigned long a, unsigned long b)
{
	return !((a ^ b) & ~(THREAD_SIZE - 1));
}

#endif /* _JFO_CPU_H */
