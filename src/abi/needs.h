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
 * JF_VARIABLE(name, type)	an unexported variable, for jf_kernel.name
 * JF_OPTIONAL_VARIABLE(name, type)	one whose address is taken to be NULL if it is missing
 * JF_SITE(id, ...)		a function whose entry we trace: see abi/sites.h
 */

#ifdef JF_LINUX
JF_LINUX(6, 1);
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

#ifdef JF_FUNCTION
JF_FUNCTION(kallsyms_on_each_match_symbol);
JF_FUNCTION(__module_address);
JF_FUNCTION(bpf_get_btf_vmlinux);
JF_FUNCTION(bpf_map_get_curr_or_next);
JF_FUNCTION(bpf_prog_get_curr_or_next);
JF_FUNCTION(btf_find_by_name_kind);
JF_FUNCTION(btf_name_by_offset);
JF_FUNCTION(ftrace_location);
JF_FUNCTION(kallsyms_lookup_size_offset);
JF_FUNCTION(kallsyms_show_value);
JF_FUNCTION(perf_event_ksymbol_output);
JF_FUNCTION(perf_iterate_sb);
JF_FUNCTION(task_call_func);
JF_FUNCTION(task_curr);
#endif

#ifdef JF_VARIABLE
JF_VARIABLE(bpf_lock, spinlock_t);		/* protects bpf_kallsyms */
JF_VARIABLE(bpf_kallsyms, struct list_head);
JF_VARIABLE(bpf_jit_harden, const int);
JF_VARIABLE(bpf_jit_kallsyms, const int);
JF_VARIABLE(pack_mutex, struct mutex);		/* protects pack_list */
JF_VARIABLE(pack_list, struct list_head);
JF_VARIABLE(ftrace_lock, struct mutex);		/* protects ftrace_ops_trampoline_list */
JF_VARIABLE(ftrace_ops_trampoline_list, struct list_head);
JF_VARIABLE(ftrace_disabled, const int);
JF_VARIABLE(current_kprobe, struct kprobe *);	/* per CPU */
JF_VARIABLE(kprobe_mutex, struct mutex);	/* protects kprobe_table */
JF_VARIABLE(kprobe_table, struct hlist_head);
JF_VARIABLE(kprobes_all_disarmed, const bool);
JF_VARIABLE(nr_ksymbol_events, const atomic_t);
JF_VARIABLE(text_mutex, struct mutex);		/* held while code is patched */
#ifdef CONFIG_LIVEPATCH
JF_VARIABLE(klp_mutex, struct mutex);		/* protects klp_transition_patch */
JF_VARIABLE(klp_transition_patch, struct klp_patch *);
#endif
#endif

/*
 * The comments give the arguments that we use.  Each function is weak, or is called from
 * another file or through a pointer, so that it can't be inlined.  A site has a .feature
 * if we redirect its calls: that feature stands down if somebody else already does.
 */
#ifdef JF_SITE
/* address, &size, &offset, name */
JF_SITE(NAME, "__bpf_address_lookup", "bpf_address_lookup", .feature = "names"),
/* &index, &address, &type, name */
JF_SITE(LIST, "arch_kprobe_get_kallsym", .feature = "kallsyms"),
#endif

#include "abi/cpu_needs.h"

#ifdef JF_SITE
JF_SITE(PROG_JITED, "bpf_prog_fill_jited_linfo"),		/* program */
JF_SITE(PROG_EVENT, "perf_event_bpf_event"),			/* program, event */
JF_SITE(PROG_FREE, "bpf_jit_free"),				/* program */
JF_SITE(BPF_KSYM_ADD, "bpf_ksym_add"),				/* symbol */
JF_SITE(TRAMPOLINE_WRITE, "arch_prepare_bpf_trampoline"),	/* bpf_tramp_image, start, limit */
JF_SITE(BPF_PAGE_FREE, "bpf_jit_free_exec"),			/* start */
JF_SITE(KSYMBOL, "perf_event_ksymbol"),				/* type, start, size, gone, name */
#endif

#undef JF_LINUX
#undef JF_OPTION
#undef JF_NO_OPTION
#undef JF_FUNCTION
#undef JF_OPTIONAL_FUNCTION
#undef JF_VARIABLE
#undef JF_OPTIONAL_VARIABLE
#undef JF_SITE
