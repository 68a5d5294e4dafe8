/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one list of what a kernel must have.  The build's errors, the load's errors,
 * dkms.conf and "jitframe doctor" all come from it.  Each CPU's part is in its own
 * abi/cpu_needs.h.  The includer defines the macros that it has a use for:
 *
 * JF_LINUX(major, minor)	the oldest kernel
 * JF_OPTION(name)		a configuration option that must be on
 * JF_NO_OPTION(name)		one that must be off
 * JF_FUNCTION(name)		an unexported function, for jf_call()
 * JF_OPTIONAL_FUNCTION(name)	one that is taken to return 0 if it is missing
 * JF_VARIABLE(type, name)	an unexported variable, for jf_kernel.name
 * JF_VARIABLE_IF(option, ...)	one that is there only with that option
 * JF_SITE(id, name, other)	a function whose entry we trace; other is the name of its
 *				equivalent in kernels that lack it, or NULL
 * JF_OPTIONAL_SITE(id, name)	one that we can do without
 */
#ifndef JF_LINUX
#define JF_LINUX(...)
#endif
#ifndef JF_OPTION
#define JF_OPTION(...)
#endif
#ifndef JF_NO_OPTION
#define JF_NO_OPTION(...)
#endif
#ifndef JF_FUNCTION
#define JF_FUNCTION(...)
#endif
#ifndef JF_OPTIONAL_FUNCTION
#define JF_OPTIONAL_FUNCTION(...)
#endif
#ifndef JF_VARIABLE
#define JF_VARIABLE(...)
#endif
#ifndef JF_VARIABLE_IF
#define JF_VARIABLE_IF(...)
#endif
#ifndef JF_SITE
#define JF_SITE(...)
#endif
#ifndef JF_OPTIONAL_SITE
#define JF_OPTIONAL_SITE(...)
#endif

JF_LINUX(6, 1)

JF_OPTION(CONFIG_MODULES)
JF_OPTION(CONFIG_KPROBES)
JF_OPTION(CONFIG_DYNAMIC_FTRACE)
JF_OPTION(CONFIG_KALLSYMS_ALL)
JF_OPTION(CONFIG_BPF_SYSCALL)
JF_OPTION(CONFIG_BPF_JIT)
JF_OPTION(CONFIG_PERF_EVENTS)

JF_FUNCTION(kallsyms_on_each_match_symbol)
JF_FUNCTION(__module_address)
JF_FUNCTION(bpf_get_btf_vmlinux)
JF_FUNCTION(bpf_map_get_curr_or_next)
JF_FUNCTION(bpf_prog_get_curr_or_next)
JF_FUNCTION(btf_find_by_name_kind)
JF_FUNCTION(btf_name_by_offset)
JF_FUNCTION(ftrace_location)
JF_FUNCTION(kallsyms_lookup_size_offset)
JF_FUNCTION(kallsyms_show_value)
JF_FUNCTION(perf_event_ksymbol_output)
JF_FUNCTION(perf_iterate_sb)
JF_FUNCTION(task_call_func)
JF_FUNCTION(task_curr)
JF_OPTIONAL_FUNCTION(write_enabled_file_bool)

JF_VARIABLE(spinlock_t, bpf_lock)		/* protects bpf_kallsyms */
JF_VARIABLE(struct list_head, bpf_kallsyms)
JF_VARIABLE(const int, bpf_jit_harden)
JF_VARIABLE(const int, bpf_jit_kallsyms)
JF_VARIABLE(struct mutex, pack_mutex)		/* protects pack_list */
JF_VARIABLE(struct list_head, pack_list)
JF_VARIABLE(struct mutex, ftrace_lock)		/* protects ftrace_ops_trampoline_list */
JF_VARIABLE(struct list_head, ftrace_ops_trampoline_list)
JF_VARIABLE(const int, ftrace_disabled)
JF_VARIABLE(struct mutex, kprobe_mutex)		/* protects kprobe_table */
JF_VARIABLE(struct hlist_head, kprobe_table)
JF_VARIABLE(const bool, kprobes_all_disarmed)
JF_VARIABLE(const atomic_t, nr_ksymbol_events)
JF_VARIABLE(struct mutex, text_mutex)		/* held while code is patched */
JF_VARIABLE_IF(CONFIG_LIVEPATCH, struct mutex, klp_mutex)
JF_VARIABLE_IF(CONFIG_LIVEPATCH, struct klp_patch *, klp_transition_patch)

/*
 * The comments give the arguments that we use.  Each function is weak, or is called from
 * another file or through a pointer, so that it can't be inlined.  The sites are searched
 * in this order, so those that every stack trace passes come first.
 */
JF_SITE(IS_TEXT, "is_bpf_text_address", NULL)			/* address */
JF_SITE(NAME, "__bpf_address_lookup", "bpf_address_lookup")	/* address, &size, &offset, name */
JF_SITE(LIST, "arch_kprobe_get_kallsym", NULL)			/* &index, &address, &type, name */

#include "abi/cpu_needs.h"

JF_SITE(PROG_JITED, "bpf_prog_fill_jited_linfo", NULL)		/* program */
JF_SITE(PROG_EVENT, "perf_event_bpf_event", NULL)		/* program, event */
JF_SITE(PROG_FREE, "bpf_jit_free", NULL)			/* program */
JF_SITE(BPF_KSYM_ADD, "bpf_ksym_add", NULL)			/* symbol */
JF_SITE(TRAMPOLINE_WRITE, "arch_prepare_bpf_trampoline", NULL)	/* bpf_tramp_image, start, limit */
JF_SITE(BPF_PAGE_FREE, "bpf_jit_free_exec", NULL)		/* start */
JF_SITE(KSYMBOL, "perf_event_ksymbol", NULL)			/* type, start, size, gone, name */

#undef JF_LINUX
#undef JF_OPTION
#undef JF_NO_OPTION
#undef JF_FUNCTION
#undef JF_OPTIONAL_FUNCTION
#undef JF_VARIABLE
#undef JF_VARIABLE_IF
#undef JF_SITE
#undef JF_OPTIONAL_SITE
