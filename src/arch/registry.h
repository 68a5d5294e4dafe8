/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each CPU checks and applies rows.  A row (struct jitframe_row) says where the return address
 * and the caller's frame pointer are, from some offset in a range of generated code onwards.  Each
 * CPU's step.c defines most of these functions.
 */
#ifndef _JF_ARCH_REGISTRY_H
#define _JF_ARCH_REGISTRY_H

#include <jitframe/layout.h>

#include "registry/registry.h"

/*
 * Check a @row that another module has passed to the API, and whose base isn't JITFRAME_UNKNOWN.
 * Returns NULL if code on this CPU could have that layout.  Otherwise returns a phrase that says
 * what is wrong, for the log message that refuses the row.
 */
const char *jf_row_fault(const struct jitframe_row *row);

/* Is @addr in the kernel's part of the address space? */
bool jf_is_kernel_address(unsigned long addr);

/*
 * Return the mask of the bits in which pointer authentication may sign a return address, or 0 if
 * the CPU has no such thing.  These bits are all 1 in a kernel code address, so setting them strips
 * the signature.
 */
unsigned long jf_signature_bits(void);

/*
 * Unwind one frame: replace @frame with its caller's frame, using the row in @rule, whose base must
 * not be JITFRAME_UNKNOWN.  The stack is read only between @frame->sp and @stack_end.  Returns
 * JF_HIT, or a JF_MISS_* reason with @frame unchanged.  Any context.
 */
enum jf_stat jf_step(const struct jf_rule *rule, struct jitframe_frame *frame,
		     unsigned long stack_end);

/*
 * Find out whether a BPF trampoline is a detour: code that the traced function enters by a jump, so
 * that no return address into that function is on the stack.
 *
 * @text is a copy of the @size bytes of the trampoline at @start.  @rows were derived on the
 * assumption that the trampoline is called.  If it is jumped to instead, rewrite @rows to have no
 * return address, and return the address of the jump in the traced function.  Otherwise leave @rows
 * alone and return 0.  Any context.
 */
unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows);

/*
 * Tell the CPU's code of the @rows that were just derived for a struct_ops trampoline, before any
 * walk can use them.  Any context.
 */
void jf_note_struct_ops(const struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_REGISTRY_H */
