/* SPDX-License-Identifier: GPL-2.0 */
/* What a row means on a CPU. */
#ifndef _JF_ARCH_REGISTRY_H
#define _JF_ARCH_REGISTRY_H

#include <jitframe/layout.h>

#include "registry/registry.h"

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

/* What turns a trampoline's derived rows into those of a detour. */

/*
 * @text is a copy of the BPF trampoline at @start, and @rows describe it as if it had been called.
 * If the traced function's site jumps to it instead, take the return address away from @rows, and
 * return the site's address.  Otherwise return 0.  Any context.
 */
unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_REGISTRY_H */
