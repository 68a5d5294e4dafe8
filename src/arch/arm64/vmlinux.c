// SPDX-License-Identifier: GPL-2.0
#include "compat/imports.h"

/* KASLR puts vmlinux anywhere among the vmalloc addresses. */
bool jf_touches_vmlinux(unsigned long start, unsigned long last)
{
	return start < (unsigned long)jf_kernel._end && last >= (unsigned long)jf_kernel._stext;
}
