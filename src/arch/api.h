/* SPDX-License-Identifier: GPL-2.0 */
/* What turns a trampoline's derived rows into those of a detour. */
#ifndef _JF_ARCH_API_H
#define _JF_ARCH_API_H

#include <jitframe/layout.h>

/*
 * @text is a copy of the BPF trampoline at @start, and @rows describe it as if it had been called.
 * If the traced function's site jumps to it instead, take the return address away from @rows, and
 * return the site's address.  Otherwise return 0.  Any context.
 */
unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows);

#endif /* _JF_ARCH_API_H */
