/* SPDX-License-Identifier: GPL-2.0 */
/* Access to BPF's unexported internals: its lists of generated code, and the JIT's sysctls. */
#ifndef _JF_COMPAT_BPF_H
#define _JF_COMPAT_BPF_H

#include <linux/filter.h>

#include "abi/names.h"
#include "compat/imports.h"

/*
 * Return true if the sysctls bpf_jit_harden and bpf_jit_kallsyms tell the kernel to leave BPF code
 * out of /proc/kallsyms.  To be safe, also return true if jitframe couldn't find the symbols that
 * it needs to follow the kernel's policy on showing addresses.
 */
static inline bool jf_bpf_is_hidden(void)
{
	return READ_ONCE(*jf_kernel.bpf_jit_harden) ||
	       READ_ONCE(*jf_kernel.bpf_jit_kallsyms) != 1 || !jf_has(JF_ADDRESSES);
}

/*
 * Return true if this kernel's JIT allocates programs from packs (struct bpf_prog_pack).  Every
 * kernel has the code for packs, so look for the CPU's function that fills them with traps.
 */
static inline bool jf_bpf_packs_programs(void)
{
	return jf_kernel.pack_filler;
}

/*
 * Return true if this kernel allocates BPF trampolines from the same packs as programs.
 * Older kernels give each trampoline a page of its own.
 */
static inline bool jf_bpf_packs_trampolines(void)
{
	return jf_bpf_packs_programs() && jf_kernel.trampoline_allocator;
}

/*
 * With kCFI, a struct_ops trampoline starts with a type hash, and is entered after that.  Return
 * the size of the hash if the analyser has to skip it, and otherwise 0.
 */
static inline u32 jf_struct_ops_hash_size(void)
{
	return JF_HASH_IS_DATA ? jf_cfi_offset() : 0;
}

/* Does any task hold pack_mutex now?  Tasks that want to free BPF code may be waiting for it. */
static inline bool jf_bpf_packs_are_locked(void)
{
	return jf_has(JF_SCAN_FILTERS) && mutex_is_locked(jf_kernel.pack_mutex);
}

static inline const char *jf_btf_string(const struct btf *btf, u32 offset)
{
	return jf_call(btf_name_by_offset)(btf, offset) ?: "";
}

/* The function through which kallsyms asks BPF for the name of an address. */
#ifdef JF_HAS_INNER_LOOKUP
#define JF_NAME_LOOKUP	__bpf_address_lookup
#else
#define JF_NAME_LOOKUP	bpf_address_lookup
#endif

/*
 * Return the value that the kernel's JF_NAME_LOOKUP function returns after it has found a symbol
 * and written @name.  Depending on the kernel version, that is the name's length or a pointer to
 * the name.
 */
static inline unsigned long jf_name_found(const char *name)
{
	return __same_type(JF_NAME_LOOKUP(0, NULL, NULL, NULL), int) ? strlen(name) :
								       (unsigned long)name;
}

long jf_copy_bpf_code(void *copy, unsigned long start, size_t size);
bool jf_cycle_trampoline_memory(void (*visit)(unsigned long start));

/* Each of these four iterators keeps the code from being freed while @visit is looking at it. */
void jf_each_bpf_prog(void (*visit)(const struct bpf_prog *prog));
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym));
void jf_each_packed_image(size_t (*visit)(const u8 *start, size_t room));
void jf_each_struct_ops(void (*visit)(unsigned long start, unsigned long end));

/* The rest is for filters.c, which finds the task that has a classic filter, and its purpose. */

/*
 * A callback for jf_each_held_filter(): @task has the classic filter @prog, installed as @use.  The
 * callback must not sleep.
 *
 * A task's seccomp filters are visited from the newest to the oldest.  The callback returns false
 * to skip those that are older than @prog.  For a socket filter, the result is ignored.
 */
typedef bool (*jf_filter_visitor_t)(const struct bpf_prog *prog, const struct task_struct *task,
				    enum jf_use use);

enum jf_use jf_use_of_new_filter(const struct bpf_prog *prog);
void jf_each_held_filter(jf_filter_visitor_t visit);

#endif /* _JF_COMPAT_BPF_H */
