/* SPDX-License-Identifier: GPL-2.0 */
/* What step.c and detour.c, which unwind one frame of generated code, offer to other x86 files. */
#ifndef _JF_ARCH_X86_STEP_H
#define _JF_ARCH_X86_STEP_H

#include <jitframe/layout.h>

#include "registry/registry.h"

/* The registers of a frame's caller, as jf_apply_rule() computes them. */
struct jf_caller {
	unsigned long sp;
	unsigned long bp;
	/*
	 * The stack address of the return address.  It may be 0 for code that was entered by a
	 * jump.
	 */
	unsigned long ip_slot;
};

/* What the address to which a trampoline returns is, as jf_classify_return() finds. */
enum jf_return {
	JF_AFTER_CALL,	/* an ordinary return address */
	JF_FIRST_BYTE,	/* a function's first byte, which no call precedes */
	JF_EITHER,	/* it could be either, so the walk isn't reliable */
};

enum jf_return jf_classify_return(unsigned long ip);
enum jf_stat jf_apply_rule(const struct jf_rule *rule, const struct jitframe_frame *frame,
			   unsigned long stack_end, struct jf_caller *caller);

static __always_inline unsigned long jf_read_stack(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

unsigned long jf_read_register(const struct pt_regs *regs, unsigned int number);

/* detour.c */
void jf_make_detour(struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_X86_STEP_H */
