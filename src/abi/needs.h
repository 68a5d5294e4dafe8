/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one list of what a kernel must have.  The build's errors, the load's errors,
 * dkms.conf and "jitframe doctor" all come from it.  Each CPU's part is in its own
 * abi/cpu_needs.h.  The includer defines the macros that it has a use for:
 *
 * JF_LINUX(major, minor)		the oldest kernel
 * JF_OPTION(name)			a configuration option that must be on
 * JF_NO_OPTION(name, why)		one that must be off
 * JF_FUNCTION(name, features)		an unexported function, for jf_call()
 * JF_OPTIONAL_FUNCTION(name)		one that only some kernels need
 * JF_VARIABLE(name, type, features)	an unexported variable, for jf_kernel.name
 * JF_OPTIONAL_VARIABLE(name, type)	one whose address is taken to be NULL if it is missing
 * JF_SITE(id, features, names, ...)	a function whose entry we trace: see abi/sites.h
 * JF_REPLACED(id, declaration)		a site whose calls we may redirect: see compat/replaced.h
 * JF_SKIPPED(name, feature)		a function that @feature may skip: see watch/shortcuts.c
 *
 * @features, of abi/features.h, are what stands down if the symbol is missing.  A missing
 * function returns 0, and a missing JF_VARIABLE reads as 0.
 */
#include "properties.h"

#ifdef JF_OPTION
JF_OPTION(CONFIG_MODULES);
JF_OPTION(CONFIG_KPROBES);
JF_OPTION(CONFIG_DYNAMIC_FTRACE);
JF_OPTION(CONFIG_KALLSYMS_ALL);
JF_OPTION(CONFIG_BPF_SYSCALL);
JF_OPTION(CONFIG_BPF_JIT);
JF_OPTION(CONFIG_PERF_EVENTS);
#endif

#ifdef JF_NO_OPTION
JF_NO_OPTION(CONFIG_LTO, "an inlined copy of a function could free code unseen");
#endif

#ifdef JF_FUNCTION
JF_FUNCTION(kallsyms_on_each_match_symbol, JF_ESSENTIAL);
JF_FUNCTION(kallsyms_lookup_size_offset, JF_ESSENTIAL);
JF_FUNCTION(__module_address, JF_ESSENTIAL);
JF_FUNCTION(ftrace_location, JF_ESSENTIAL);
JF_FUNCTION(bpf_prog_get_curr_or_next, JF_SCAN_PROGRAMS);
JF_FUNCTION(bpf_map_get_curr_or_next, JF_SCAN_STRUCT_OPS);
JF_FUNCTION(bpf_get_btf_vmlinux, JF_SCAN_FILTERS | JF_SCAN_STRUCT_OPS);
JF_FUNCTION(btf_find_by_name_kind, JF_SCAN_FILTERS | JF_SCAN_STRUCT_OPS);
JF_FUNCTION(btf_name_by_offset, JF_SCAN_FILTERS | JF_SCAN_STRUCT_OPS | JF_LINES);
JF_FUNCTION(kallsyms_show_value, JF_ADDRESSES);
JF_FUNCTION(perf_event_ksymbol_output, JF_PERF);
JF_FUNCTION(perf_iterate_sb, JF_PERF);
JF_FUNCTION(task_call_func, JF_BLOCKERS);
JF_FUNCTION(task_curr, JF_BLOCKERS);
#endif

/* A kernel takes its trampolines' memory as one of these pairs does. */
#ifdef JF_OPTIONAL_FUNCTION
JF_OPTIONAL_FUNCTION(arch_alloc_bpf_trampoline);
JF_OPTIONAL_FUNCTION(arch_free_bpf_trampoline);
JF_OPTIONAL_FUNCTION(bpf_jit_binary_alloc);
JF_OPTIONAL_FUNCTION(bpf_jit_binary_free);
#endif

/* A lock comes just before what it protects. */
#ifdef JF_VARIABLE
JF_VARIABLE(ftrace_disabled, const u8, JF_ESSENTIAL);	/* an int, which clang shrinks */
JF_VARIABLE(bpf_lock, spinlock_t, JF_SCAN_TRAMPOLINES);
JF_VARIABLE(bpf_kallsyms, struct list_head, JF_SCAN_TRAMPOLINES);
JF_VARIABLE(pack_mutex, struct mutex, JF_SCAN_FILTERS);
JF_VARIABLE(pack_list, struct list_head, JF_SCAN_FILTERS);
JF_VARIABLE(ftrace_lock, struct mutex, JF_SCAN_FTRACE | JF_SHORTCUTS);
JF_VARIABLE(ftrace_ops_trampoline_list, struct list_head, JF_SCAN_FTRACE);
JF_VARIABLE(kprobe_mutex, struct mutex, JF_SCAN_KPROBES | JF_KPROBE_HOOK | JF_SHORTCUTS | JF_DUMPS);
JF_VARIABLE(kprobe_table, struct hlist_head, JF_SCAN_KPROBES | JF_SHORTCUTS | JF_DUMPS);
JF_VARIABLE(kprobes_all_disarmed, const bool, JF_KPROBE_HOOK);
JF_VARIABLE(current_kprobe, struct kprobe *, JF_KPROBE_HOOK);	/* per CPU */
JF_VARIABLE(bpf_jit_harden, const int, JF_ADDRESSES);
JF_VARIABLE(bpf_jit_kallsyms, const int, JF_ADDRESSES);
JF_VARIABLE(nr_ksymbol_events, const atomic_t, JF_PERF);
JF_VARIABLE(text_mutex, struct mutex, JF_SCAN_FILTERS | JF_LARGE_CODE | JF_COMPILED);
#ifdef CONFIG_LIVEPATCH
JF_VARIABLE(klp_mutex, struct mutex, JF_BLOCKERS);
JF_VARIABLE(klp_patches, const struct list_head, JF_BLOCKERS);
JF_VARIABLE(klp_transition_patch, struct klp_patch *, JF_BLOCKERS);
#endif
#endif

/*
 * The comments give the arguments that we use.  Each function is weak, or is called from
 * another file or through a pointer, so that it can't be inlined.
 */
#ifdef JF_SITE
/* address, &size, &offset, name */
JF_SITE(NAME, JF_NAMES, { "__bpf_address_lookup", "bpf_address_lookup" }, .redirected = true),
/* &index, &address, &type, name */
JF_SITE(LIST, JF_KALLSYMS, { "arch_kprobe_get_kallsym" }, .redirected = true),
#endif

#ifdef JF_REPLACED
JF_REPLACED(NAME, JF_NAME_LOOKUP);
JF_REPLACED(LIST, arch_kprobe_get_kallsym);
#endif

#include "cpu_needs.h"

#if JF_READS_COMPILED && defined(JF_VARIABLE)
JF_VARIABLE(module_mutex, struct mutex, JF_COMPILED);
JF_VARIABLE(_etext, const u8, JF_COMPILED);
JF_VARIABLE(__entry_text_start, const u8, JF_COMPILED);
JF_VARIABLE(__entry_text_end, const u8, JF_COMPILED);
#endif

#ifdef JF_SITE
JF_SITE(PROG_JITED, JF_FILTERS, { "bpf_prog_fill_jited_linfo" }),	/* program */
JF_SITE(PROG_EVENT, JF_PROGRAMS, { "perf_event_bpf_event" }),		/* program, event */
JF_SITE(PROG_FREE, JF_PROGRAMS | JF_FILTERS, { "bpf_jit_free" }),	/* program */
JF_SITE(BPF_KSYM_ADD, JF_TRAMPOLINES, { "bpf_ksym_add" }),		/* symbol */
/* bpf_tramp_image, start, limit */
JF_SITE(TRAMPOLINE_WRITE, JF_STRUCT_OPS, { "arch_prepare_bpf_trampoline" }),
JF_SITE(BPF_PAGE_FREE, JF_IMAGES, { "bpf_jit_free_exec" }, .optional = true),	/* start */
JF_SITE(KSYMBOL, JF_FTRACE, { "perf_event_ksymbol" }),	/* type, start, size, gone, name */
#endif

#undef JF_LINUX
#undef JF_OPTION
#undef JF_NO_OPTION
#undef JF_FUNCTION
#undef JF_OPTIONAL_FUNCTION
#undef JF_VARIABLE
#undef JF_OPTIONAL_VARIABLE
#undef JF_SITE
#undef JF_REPLACED
#undef JF_SKIPPED
