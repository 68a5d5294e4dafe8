/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_COMPAT_THUNKS_H
#define _JF_ARCH_X86_COMPAT_THUNKS_H

#include "compat/imports.h"

/* Where vmlinux's retpolines and return thunks start.  Returns their size, which may be 0. */
static inline unsigned long jf_thunk_section(unsigned long *start)
{
	/* Kernels that don't mark the end have the static calls' trampolines next. */
	const u8 *end = jf_kernel.__indirect_thunk_end ?: jf_kernel.__static_call_text_start;
	const u8 *first = jf_kernel.__x86_indirect_thunk_rax;

	*start = (unsigned long)first;
	return first && end > first && end - first <= 2 * PAGE_SIZE ? end - first : 0;
}

/*
 * Zen 3 and 4 return through srso_alias_return_thunk, which calls srso_alias_safe_ret just before
 * it.  The linker puts those two at the end of the entry code, far from the other thunks.  Give
 * where they start, and return their size up to and including the call; or 0.
 */
static inline unsigned long jf_srso_alias_section(unsigned long *start)
{
	const u8 *first = jf_kernel.srso_alias_safe_ret, *last = jf_kernel.srso_alias_return_thunk;

	*start = (unsigned long)first;
	return first && last > first && last - first <= SMP_CACHE_BYTES ? last + 1 - first : 0;
}

/* Do functions jump to @at in place of a return? */
static inline bool jf_returns_through(const u8 *at)
{
	return jf_kernel.x86_return_thunk && at == *jf_kernel.x86_return_thunk;
}

#endif /* _JF_ARCH_X86_COMPAT_THUNKS_H */
