/* SPDX-License-Identifier: GPL-2.0 */
/* What turns derived rows into those of a detour. */
#ifndef _JF_ARCH_API_H
#define _JF_ARCH_API_H

#include <jitframe/layout.h>

/* @rows describe code as if it had been called.  Take its return address away. */
void jf_make_detour(struct jitframe_row *rows, unsigned int nr_rows);

/*
 * @text is a copy of the BPF trampoline at @start.  If the traced function's site jumps to it
 * rather than calls it, return the site's address, and otherwise 0.  Any context.
 */
unsigned long jf_trampoline_origin(const u8 *text, unsigned long start, u32 size);

#endif /* _JF_ARCH_API_H */
