// SPDX-License-Identifier: GPL-2.0
#include <arch/api.h>

/* A site always calls its trampoline. */
unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows)
{
	return 0;
}
