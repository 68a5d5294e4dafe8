/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The only list of what jitframe needs from a kernel.  The checks at build time and in module init,
 * the limits in dkms.conf and the checks of "jitframe doctor" are all generated from this list.
 * The entries for one CPU are in src/arch/CPU/cpu_needs.h, which is included below.
 *
 * This file is meant to be included many times.  The includer first defines the macros for the
 * types of entry that it wants to expand.  The other entries are skipped, and the end of the file
 * undefines all the macros again.  The types of entry are:
 *
 * JF_DECLARED(header, name)
 *	A function that <linux/@header> must declare.  Kernels that are too old lack it.
 * JF_OPTION(name)
 *	A configuration option that must be enabled.
 * JF_EITHER_OPTION(first, second)
 *	Two configuration options, of which at least one must be enabled.
 * JF_NO_OPTION(name, why)
 *	A configuration option that must be disabled, with the reason to show to the user.
 * JF_FUNCTION(name, features)
 *	An unexported function, which the module calls as jf_call(name)(arguments).
 * JF_OPTIONAL_FUNCTION(name)
 *	An unexported function that only some kernels have.  Its absence turns nothing off.
 * JF_VARIABLE(name, type, features)
 *	An unexported variable or label.  The module keeps its address in jf_kernel.name.
 * JF_OPTIONAL_VARIABLE(name, type)
 *	An unexported variable or label that may be missing.  jf_kernel.name is then NULL.
 * JF_SITE(id, features, names, ...)
 *	A site: a kernel function whose entry jitframe traces with ftrace.  See abi/sites.h.
 * JF_REPLACED(id, declaration)
 *	A site whose calls jitframe may redirect to a replacement function.  @declaration is
 *	the name under which the kernel function is declared.  See compat/ftrace.h.
 * JF_SKIPPED(name, feature)
 *	A kernel function that doesn't run when @feature answers a call in the kernel's place.
 *	watch/shortcuts.c checks whether somebody is tracing it.
 *
 * @features is a mask from abi/features.h, of the features that are turned off if the kernel lacks
 * the symbol.  With JF_ESSENTIAL, module init fails instead.  A call of a missing function returns
 * 0, and a missing JF_VARIABLE reads as 0.
 */
#include "properties.h"

/* src/compat/Kbuild reads the entries of these four types with sed, so keep each on one line. */
#ifdef JF_DECLARED
JF_DECLARED(kallsyms.h, kallsyms_on_each_match_symbol);
#endif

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
JF_NO_OPTION(CONFIG_LTO, "an inlined copy of a traced function could free code unnoticed");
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
JF_FUNCTION(perf_output_begin, JF_PERF);
JF_FUNCTION(perf_output_copy, JF_PERF);
JF_FUNCTION(perf_output_end, JF_PERF);
JF_FUNCTION(perf_iterate_sb, JF_PERF);
JF_FUNCTION(task_call_func, JF_BLOCKERS);
JF_FUNCTION(task_curr, JF_BLOCKERS);
#endif

/*
 * The load-time self-test allocates and frees memory in the way that the kernel does for a BPF
 * trampoline.  It uses the first pair of functions if the kernel has them, and otherwise the second
 * pair.  See jf_cycle_trampoline_memory().
 */
#ifdef JF_OPTIONAL_FUNCTION
JF_OPTIONAL_FUNCTION(arch_alloc_bpf_trampoline);
JF_OPTIONAL_FUNCTION(arch_free_bpf_trampoline);
JF_OPTIONAL_FUNCTION(bpf_jit_binary_alloc);
JF_OPTIONAL_FUNCTION(bpf_jit_binary_free);
#endif

/* In this list, a lock comes directly before the list, table or variables that it protects. */
#ifdef JF_VARIABLE
/* ftrace_disabled is declared as an int, but clang shrinks it to one byte, so read only that. */
JF_VARIABLE(ftrace_disabled, const u8, JF_ESSENTIAL);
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
 * The comment above or beside each site lists the function's arguments in order, as far as jitframe
 * uses them.  ftrace would miss the calls of an inlined copy, so each function here is one that the
 * compiler can't inline: it is weak, or is called from another file or through a pointer.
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
JF_SITE(TRAMPOLINE_FINALIZE, JF_IMAGES,						/* start */
	{ "arch_protect_bpf_trampoline", "set_memory_rox", "set_memory_x" }),
JF_SITE(BPF_PAGE_FREE, JF_IMAGES, { "bpf_jit_free_exec" }, .optional = true),	/* start */
/* type, start, size, whether the symbol is being removed, name */
JF_SITE(KSYMBOL, JF_FTRACE, { "perf_event_ksymbol" }),
#endif

#undef JF_DECLARED
#undef JF_OPTION
#undef JF_EITHER_OPTION
#undef JF_NO_OPTION
#undef JF_FUNCTION
#undef JF_OPTIONAL_FUNCTION
#undef JF_VARIABLE
#undef JF_OPTIONAL_VARIABLE
#undef JF_SITE
#undef JF_REPLACED
#undef JF_SKIPPED
