/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What jitframe needs from an arm64 kernel, in addition to the entries of abi/needs.h.  That file
 * includes this one, and explains the macros.
 */
#ifdef JF_OPTION
JF_OPTION(CONFIG_ARM64);
#endif
#ifdef JF_EITHER_OPTION
JF_EITHER_OPTION(CONFIG_DYNAMIC_FTRACE_WITH_ARGS, CONFIG_DYNAMIC_FTRACE_WITH_REGS);
#endif
#ifdef JF_NO_OPTION
JF_NO_OPTION(CONFIG_CPU_BIG_ENDIAN, "jitframe supports only little-endian kernels");
#endif

#ifdef JF_FUNCTION
JF_FUNCTION(arch_stack_walk, JF_ESSENTIAL);
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
JF_FUNCTION(arch_stack_walk_reliable, JF_BLOCKERS);
#endif
JF_FUNCTION(put_task_stack, JF_ESSENTIAL);
JF_FUNCTION(stack_trace_save_regs, JF_TRACES);
JF_FUNCTION(ftrace_location_range, JF_ESSENTIAL);
JF_FUNCTION(get_kprobe, JF_KPROBE_SLOTS | JF_COMPILED);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
JF_FUNCTION(ftrace_graph_ret_addr, JF_ESSENTIAL);
#endif
#endif

#ifdef JF_VARIABLE
JF_VARIABLE(_stext, const u8, JF_ESSENTIAL);
JF_VARIABLE(_end, const u8, JF_ESSENTIAL);
/* The entry code for exceptions taken from the kernel lies from el1h_64_sync to el0t_64_sync. */
JF_VARIABLE(el1h_64_sync, const u8, JF_ESSENTIAL);
JF_VARIABLE(el0t_64_sync, const u8, JF_ESSENTIAL);
JF_VARIABLE(irq_stack_ptr, unsigned long *, JF_ESSENTIAL);	/* per CPU */
JF_VARIABLE(__sched_text_start, const u8, JF_TRACES);
JF_VARIABLE(__sched_text_end, const u8, JF_TRACES);
JF_VARIABLE(__lock_text_start, const u8, JF_TRACES);
JF_VARIABLE(__lock_text_end, const u8, JF_TRACES);
JF_VARIABLE(__kretprobe_trampoline, const u8, JF_ESSENTIAL);
JF_VARIABLE(aarch64_insn_patch_text_cb, const u8, JF_KPROBE_SLOTS);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
JF_VARIABLE(return_to_handler, const u8, JF_ESSENTIAL);
#endif
#ifdef CONFIG_GUEST_PERF_EVENTS
JF_VARIABLE(perf_guest_cbs, struct perf_guest_info_callbacks __rcu *, JF_CALLCHAINS);
#endif
#endif

/*
 * The entry code and the stack with which the kernel reports a stack overflow.  They are optional,
 * because only a kernel with CONFIG_VMAP_STACK has them.
 */
#ifdef JF_OPTIONAL_VARIABLE
JF_OPTIONAL_VARIABLE(__bad_stack, const u8);
JF_OPTIONAL_VARIABLE(overflow_stack, unsigned long);	/* per CPU */
/* This exists only with CONFIG_SHADOW_CALL_STACK. */
JF_OPTIONAL_VARIABLE(irq_shadow_call_stack_ptr, unsigned long *);	/* per CPU */
/* This exists only if ftrace_caller calls the graph tracer by itself, as in RHEL 9. */
JF_OPTIONAL_VARIABLE(ftrace_graph_caller, const u8);
#endif

#ifdef JF_OPTIONAL_FUNCTION
JF_OPTIONAL_FUNCTION(prepare_ftrace_return);
#endif

#ifdef JF_SITE
/*
 * jitframe observes the calls of __set_fixmap(), which come at least twice whenever the kernel
 * writes code.  The entry is first because a handler is found by searching this list in order.
 */
JF_SITE(FIXMAP, JF_SHORTCUTS, { "__set_fixmap" }),		/* index, physical address */

/*
 * The kernel functions that call arm64's unwinder.  jitframe redirects their calls to its own
 * versions, which use all of the arguments.
 */
JF_SITE(UNWINDER, JF_TRACES, { "stack_trace_save" }, .redirected = true),
JF_SITE(TRACE_TASK, JF_TRACES, { "stack_trace_save_tsk" }, .redirected = true),
JF_SITE(TRACE_REGS, JF_TRACES, { "stack_trace_save_regs" }, .redirected = true),
JF_SITE(CALLCHAIN, JF_CALLCHAINS, { "perf_callchain_kernel" }, .redirected = true),
JF_SITE(DUMP, JF_DUMPS, { "dump_backtrace" }, .redirected = true),
/*
 * If the compiler has inlined the start of dump_backtrace() into show_stack(), dump_stack()
 * bypasses the site above.  Only then does jitframe redirect show_stack(), without
 * FTRACE_OPS_FL_IPMODIFY.
 */
JF_SITE(SHOW_STACK, JF_DUMPS, { "show_stack" }),
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
JF_SITE(TRACE_RELIABLE, JF_RETURN_HOOKS, { "stack_trace_save_tsk_reliable" }, .redirected = true),
#endif

/*
 * jitframe only observes the calls of these functions.  The comment beside an entry lists the
 * function's arguments in order, as far as jitframe uses them.
 */
JF_SITE(PACK_FREE, JF_IMAGES | JF_SCAN_FILTERS, { "bpf_arch_text_invalidate" }), /* start, size */
JF_SITE(KPROBE_ARM, JF_KPROBE_SLOTS, { "stop_machine_cpuslocked" }),	/* function, its data */
JF_SITE(SLOT_FREE, JF_KPROBE_SLOTS, { "__free_insn_slot" }),		/* cache, start */
JF_SITE(RMMOD, 0, { "__arm64_sys_delete_module" }, .optional = true),
#endif

#ifdef JF_REPLACED
JF_REPLACED(UNWINDER, stack_trace_save);
JF_REPLACED(TRACE_TASK, stack_trace_save_tsk);
JF_REPLACED(TRACE_REGS, stack_trace_save_regs);
JF_REPLACED(CALLCHAIN, perf_callchain_kernel);
JF_REPLACED(DUMP, dump_backtrace);
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
JF_REPLACED(TRACE_RELIABLE, stack_trace_save_tsk_reliable);
#endif
#endif

#ifdef JF_SKIPPED
JF_SKIPPED(stack_trace_save, JF_TRACES),
JF_SKIPPED(stack_trace_save_tsk, JF_TRACES),
JF_SKIPPED(stack_trace_save_regs, JF_TRACES),
JF_SKIPPED(stack_trace_consume_entry, JF_TRACES),
JF_SKIPPED(stack_trace_consume_entry_nosched, JF_TRACES),
JF_SKIPPED(in_sched_functions, JF_TRACES),
JF_SKIPPED(in_lock_functions, JF_TRACES),
JF_SKIPPED(perf_callchain_kernel, JF_CALLCHAINS),
JF_SKIPPED(callchain_trace, JF_CALLCHAINS),
JF_SKIPPED(dump_backtrace, JF_DUMPS),
JF_SKIPPED(dump_backtrace.part.0, JF_DUMPS),
JF_SKIPPED(dump_backtrace_entry, JF_DUMPS),
JF_SKIPPED(show_stack, JF_DUMPS),
#endif
