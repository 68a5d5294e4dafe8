/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the unexported parts of kallsyms: looking up symbols, and deciding who may see their
 * addresses.
 */
#ifndef _JF_COMPAT_KALLSYMS_H
#define _JF_COMPAT_KALLSYMS_H

#include "compat/imports.h"

/*
 * If @addr is inside a symbol, store its offset from the symbol's start in *@offset, and return
 * true.
 */
static inline bool jf_symbol_offset(unsigned long addr, unsigned long *offset)
{
	unsigned long size;

	return jf_call(kallsyms_lookup_size_offset)(addr, &size, offset);
}

static inline bool jf_starts_symbol(unsigned long addr)
{
	unsigned long offset;

	return jf_symbol_offset(addr, &offset) && !offset;
}

/* Return the address just past the symbol that contains @addr, or 0 if no symbol contains it. */
static inline unsigned long jf_symbol_end(unsigned long addr)
{
	unsigned long size, offset;

	if (!jf_call(kallsyms_lookup_size_offset)(addr, &size, &offset))
		return 0;
	return addr - offset + size;
}

/* Return the address of the function @name in vmlinux, or 0 if it is missing or not unique. */
static inline unsigned long jf_symbol_start(const char *name)
{
	return jf_lookup_name(name);
}

#if JF_READS_COMPILED
/*
 * Store the start of vmlinux's text in *@start, and return its size.  This is _stext to _etext,
 * which leaves out the init text that is freed after boot.
 */
static inline unsigned long jf_vmlinux_text(unsigned long *start)
{
	*start = (unsigned long)jf_kernel._stext;
	return jf_kernel._etext - jf_kernel._stext;
}

static inline bool jf_is_entry_code(unsigned long addr)
{
	return (const u8 *)addr >= jf_kernel.__entry_text_start &&
	       (const u8 *)addr < jf_kernel.__entry_text_end;
}
#endif

bool jf_is_compiled(unsigned long start, unsigned long last);
bool jf_shows_addresses(const struct cred *cred);
void jf_kallsyms_label_as_bpf(char *name);

#endif /* _JF_COMPAT_KALLSYMS_H */
