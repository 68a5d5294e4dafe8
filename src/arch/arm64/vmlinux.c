// SPDX-License-Identifier: GPL-2.0
/* Tell whether addresses belong to vmlinux, on arm64. */
#include "compat/imports.h"

/*
 * Return true if any address from @start to @last, inclusive, is in the kernel image.  KASLR can
 * put the image anywhere in the vmalloc area, so there is no fixed range to compare with, and the
 * image's own symbols are used.
 */
bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < (unsigned long)jf_kernel._end && last >= (unsigned long)jf_kernel._stext;
}
