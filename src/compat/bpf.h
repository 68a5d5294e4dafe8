/* SPDX-License-Identifier: GPL-2.0 */
/* BPF's lists of code, and its sysctls. */
#ifndef _JF_COMPAT_BPF_H
#define _JF_COMPAT_BPF_H

#include <linux/filter.h>

#include "abi/names.h"
#include "compat/imports.h"

/* Does /proc/kallsyms leave BPF code out? */
static inline bool jf_bpf_is_hidden(void)
{
	return READ_ONCE(*jf_kernel.bpf_jit_harden) ||
	       READ_ONCE(*jf_kernel.bpf_jit_kallsyms) != 1 || !jf_has(JF_ADDRESSES);
}

/* Older kernels give each trampoline a page of its own. */
static inline bool jf_bpf_packs_trampolines(void)
{
	return jf_lookup_name("arch_alloc_bpf_trampoline");
}

static inline const char *jf_btf_string(const struct btf *btf, u32 offset)
{
	return jf_call(btf_name_by_offset)(btf, offset) ?: "";
}

#ifdef JF_HAS_INNER_LOOKUP
#define JF_NAME_LOOKUP	__bpf_address_lookup
#else
#define JF_NAME_LOOKUP	bpf_address_lookup
#endif

/* What that function returns when it has found @name: its length, or itself. */
static inline unsigned long jf_name_found(const char *name)
{
	return __same_type(JF_NAME_LOOKUP(0, NULL, NULL, NULL), int) ? strlen(name) :
								       (unsigned long)name;
}

long jf_copy_bpf_code(void *copy, unsigned long start, size_t size);
bool jf_cycle_trampoline_memory(void (*visit)(unsigned long start));

/* The visited code can't be freed during the visit. */
void jf_each_bpf_prog(void (*visit)(const struct bpf_prog *prog));
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym));
void jf_each_packed_image(size_t (*visit)(const u8 *start, size_t room));
void jf_each_struct_ops(void (*visit)(unsigned long start, unsigned long end));

/* Who has classic filters, and what for. */

/* It can't sleep.  It returns false to skip the seccomp filters that @prog was put on top of. */
typedef bool (*jf_filter_visitor_t)(const struct bpf_prog *prog, const struct task_struct *task,
				    enum jf_use use);

enum jf_use jf_use_of_new_filter(const struct bpf_prog *prog);
void jf_each_held_filter(jf_filter_visitor_t visit);

#endif /* _JF_COMPAT_BPF_H */
