/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unexported functions and variables of abi/needs.h.  Only compat code uses them.
 *
 * A function is called as jf_call(name)(arguments): see <arch/compat.h>.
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

/* These are static in the kernel, so no header declares them. */
void perf_event_ksymbol_output(struct perf_event *event, void *data);
void perf_iterate_sb(void (*output)(struct perf_event *event, void *data), void *data,
		     struct perf_event_context *task_ctx);

/* Only some kernels have these. */
void *arch_alloc_bpf_trampoline(unsigned int size);
void arch_free_bpf_trampoline(void *image, unsigned int size);

#define JF_FUNCTION(name, ...)		JF_DECLARE_CALL(name)
#define JF_OPTIONAL_FUNCTION(name)	JF_DECLARE_CALL(name)
#include "abi/needs.h"

#define jf_call(name) JF_CALL(name)

/* The variables' addresses. */
struct jf_variables {
#define JF_VARIABLE(name, type, ...)	 typeof(type)(*(name))
#define JF_OPTIONAL_VARIABLE(name, type) typeof(type)(*(name))
#include "abi/needs.h"
};

extern struct jf_variables jf_kernel;

int jf_imports_init(void);
unsigned long jf_lookup_name(const char *name);
int jf_lack_symbol(enum jf_feature features, const char *name);

/* The layouts of the kernel's private structures. */
struct jf_field {
	const char *name;
	u8 kind;	/* of its type */
	u32 size;	/* of its type, if that is a structure and this isn't 0 */
	u32 offset;	/* a result */
	u32 length;	/* the other, for an array */
};

bool jf_find_fields(const char *name, struct jf_field *fields, unsigned int nr);

#endif /* _JF_COMPAT_IMPORTS_H */
