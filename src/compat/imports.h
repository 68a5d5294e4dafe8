/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The unexported functions and variables that the module uses.
 *
 * IBT seals a function whose address the kernel never takes, so each is called
 * directly, through a static call: jf_call(name)(arguments).
 */
#ifndef _JF_COMPAT_IMPORTS_H
#define _JF_COMPAT_IMPORTS_H

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/ftrace.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/static_call.h>
#include <asm/insn.h>
#include <asm/stacktrace.h>

#include "compat/version.h"

/* These are static in kernel/events/core.c. */
void perf_event_ksymbol_output(struct perf_event *event, void *data);
void perf_iterate_sb(void (*output)(struct perf_event *event, void *data), void *data,
		     struct perf_event_context *task_ctx);

#define JF_FUNCTION(name) DECLARE_STATIC_CALL(jf_##name, name)
#include "compat/functions.h"

/* Only in kernels whose unwinder knows BPF frames; otherwise it returns false. */
DECLARE_STATIC_CALL(jf_bpf_has_frame_pointer, *(bool (*)(unsigned long))NULL);

#define jf_call(name) static_call(jf_##name)

struct jf_variables {
	spinlock_t *bpf_lock;		/* protects bpf_kallsyms */
	struct list_head *bpf_kallsyms;
	const int *bpf_jit_harden;
	const int *bpf_jit_kallsyms;
	struct mutex *pack_mutex;	/* protects pack_list */
	struct list_head *pack_list;
	struct mutex *ftrace_lock;	/* protects ftrace_ops_trampoline_list */
	struct list_head *ftrace_ops_trampoline_list;
	const int *ftrace_disabled;
	struct mutex *kprobe_mutex;	/* protects kprobe_table */
	struct hlist_head *kprobe_table;
	const bool *kprobes_all_disarmed;
	const void *aggr_pre_handler;
	const u8 *optprobe_template_entry;
	const u8 *optprobe_template_end;
	const atomic_t *nr_ksymbol_events;
	struct mutex *klp_mutex;	/* protects klp_transition_patch; NULL with no livepatch */
	struct klp_patch **klp_transition_patch;
	struct mutex *text_mutex;	/* held while code is patched */
};

extern struct jf_variables jf_kernel;

int jf_imports_init(void);
unsigned long jf_lookup_name(const char *name);

#endif /* _JF_COMPAT_IMPORTS_H */
