/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_STEP_H
#define _JF_ARCH_X86_STEP_H

#include <jitframe/layout.h>

#include "registry/registry.h"

struct jf_caller {
	unsigned long sp;
	unsigned long bp;
	unsigned long ip_slot;	/* the word that holds its ip; a detour may have none */
};

/* What an address on the stack is. */
enum jf_return {
	JF_AFTER_CALL,
	JF_FIRST_BYTE,	/* of a function */
	JF_EITHER,
};

enum jf_return jf_classify_return(unsigned long ip);
enum jf_stat jf_apply_rule(const struct jf_rule *rule, const struct jitframe_frame *frame,
			   unsigned long stack_end, struct jf_caller *caller);

static __always_inline unsigned long jf_read_stack(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

/* detour.c */
void jf_make_detour(struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_X86_STEP_H */
