/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to the unexported kernel functions and variables that abi/needs.h lists.
 * jf_call(name)(arguments) calls a function, in the way that <arch/compat.h> describes, and
 * jf_kernel.name points to a variable.
 *
 * Only the compat layer may use jf_call() and jf_kernel: that is src/compat/, and a few files in
 * src/arch/CPU/ such as unexported.h.  The rest of the module calls that layer's wrappers.
 */
#ifndef _JF_COMPAT_IMPORTS_H
#define _JF_COMPAT_IMPORTS_H

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/filter.h>
#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include <arch/compat.h>

#include "base/features.h"

/* This function is static in kernel/events/core.c, so no kernel header declares it. */
void perf_iterate_sb(void (*output)(struct perf_event *event, void *data), void *data,
		     struct perf_event_context *task_ctx);

/* Older kernels lack these two functions, so declare them here to let the callers compile. */
void *arch_alloc_bpf_trampoline(unsigned int size);
void arch_free_bpf_trampoline(void *image, unsigned int size);

#define JF_FUNCTION(name, ...)		JF_DECLARE_CALL(name)
#define JF_OPTIONAL_FUNCTION(name)	JF_DECLARE_CALL(name)
#include "abi/needs.h"

#define jf_call(name) JF_CALL(name)

/* A pointer to each variable that abi/needs.h lists, filled in by jf_imports_init(). */
struct jf_variables {
#define JF_VARIABLE(name, type, ...)	 typeof(type)(*(name))
#define JF_OPTIONAL_VARIABLE(name, type) typeof(type)(*(name))
#include "abi/needs.h"
	/*
	 * The addresses of JF_PACK_FILLER and arch_alloc_bpf_trampoline(), or NULL.  They only tell
	 * jf_bpf_packs_programs() and jf_bpf_packs_trampolines() whether those functions exist.
	 */
	const void *pack_filler, *trampoline_allocator;
};

extern struct jf_variables jf_kernel;

int jf_imports_init(void);
unsigned long jf_lookup_name(const char *name);
int jf_lack_symbol(enum jf_feature features, const char *name);

/*
 * One member of a structure that the kernel's headers don't define.  The caller sets name, kind and
 * size to what it expects, and jf_find_fields() fills in offset and length from the kernel's BTF.
 */
struct jf_field {
	const char *name;
	u8 kind;	/* the BTF_KIND_* that the member's type must have */
	u32 size;	/* the size that the member's type must have, or 0 for any size */
	u32 offset;	/* result: the member's offset, in bytes */
	u32 length;	/* result, set only for an array: its number of elements */
};

unsigned int jf_count_parameters(const char *name);
bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr);

#endif /* _JF_COMPAT_IMPORTS_H */
