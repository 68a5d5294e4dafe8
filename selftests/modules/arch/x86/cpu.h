/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of the oracle's x86-64 code: see oracle.h. */
#ifndef _JFO_CPU_H
#define _JFO_CPU_H

#include <asm/syscall.h>

#define JFO_ADDS_FRAMES	IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)

extern enum jfo_phase { IDLE, STARTING, STEPPING } jfo_phase;

long jfo_call(const struct pt_regs *regs, sys_call_ptr_t function);

static __always_inline void jfo_start_stepping(void)
{
	WRITE_ONCE(jfo_phase, STARTING);
	/*
	 * Set the trap flag.  ASM_CALL_CONSTRAINT makes the compiler set up the enclosing
	 * function's frame before this point, so that the first trap can be unwound.
	 */
	asm volatile("pushfq; orq %[flag], (%%rsp); popfq; nop"
		     : ASM_CALL_CONSTRAINT : [flag] "i" (X86_EFLAGS_TF) : "memory", "cc");
}

/* End the single-stepping: the next trap sees jfo_phase == IDLE, and clears the trap flag. */
static __always_inline void jfo_stop_stepping(void)
{
	WRITE_ONCE(jfo_phase, IDLE);
	asm volatile("nop; nop" : : : "memory");
}

#endif /* _JFO_CPU_H */
