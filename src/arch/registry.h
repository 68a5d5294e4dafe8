/* SPDX-License-Identifier: GPL-2.0 */
/* What a row means on a CPU. */
#ifndef _JF_ARCH_REGISTRY_H
#define _JF_ARCH_REGISTRY_H

#include "registry/rule.h"

/* Why no code could have the known row @row, as the end of a sentence; or NULL. */
const char *jf_row_fault(const struct jitframe_row *row);

/* Is @addr in the kernel's part of the address space? */
bool jf_is_kernel_address(unsigned long addr);

/* The bits that are set in every address of code, but may hold a return address's signature. */
unsigned long jf_signature_bits(void);

/*
 * Turn @frame into its caller's, by @rule, whose row is known.  Read the stack only from
 * @frame's sp to @stack_end.  After a miss, @frame is unchanged.  Any context.
 */
enum jf_stat jf_step(const struct jf_rule *rule, struct jitframe_frame *frame,
		     unsigned long stack_end);

#endif /* _JF_ARCH_REGISTRY_H */
