/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What jitframe needs from an x86-64 kernel, in addition to the entries of abi/needs.h.  That file
 * includes this one, and explains the macros.
 */
#ifdef JF_OPTION
JF_OPTION(CONFIG_X86_64);
JF_OPTION(CONFIG_KPROBES_ON_FTRACE);
JF_OPTION(CONFIG_OPTPROBES);
JF_OPTION(CONFIG_RETHOOK);
#endif
#ifdef JF_NO_OPTION
JF_NO_OPTION(CONFIG_UNWINDER_GUESS, "that unwinder only guesses, so use ORC or frame pointers");
#endif

#ifdef JF_FUNCTION
JF_FUNCTION(get_stack_info, JF_ESSENTIAL);
JF_FUNCTION(insn_decode, JF_ESSENTIAL);
JF_FUNCTION(ftrace_ops_trampoline, JF_FTRACE);
JF_FUNCTION(rethook_find_ret_addr, JF_ESSENTIAL);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
JF_FUNCTION(ftrace_graph_ret_addr, JF_ESSENTIAL);
#endif
#if JF_READS_COMPILED
JF_FUNCTION(ftrace_location_range, JF_COMPILED);
JF_FUNCTION(get_kprobe, JF_COMPILED);
#endif
#endif
#ifdef JF_OPTIONAL_FUNCTION
JF_OPTIONAL_FUNCTION(bpf_has_frame_pointer);
#endif

#ifdef JF_VARIABLE
JF_VARIABLE(aggr_pre_handler, const void, JF_KPROBE_BUFFERS);
JF_VARIABLE(optprobe_template_entry, const u8, JF_KPROBE_BUFFERS);
JF_VARIABLE(optprobe_template_end, const u8, JF_KPROBE_BUFFERS);
JF_VARIABLE(arch_rethook_trampoline, const u8, JF_ESSENTIAL);
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
JF_VARIABLE(return_to_handler, const u8, JF_ESSENTIAL);
#endif
#if JF_READS_COMPILED
JF_VARIABLE(_stext, const u8, JF_COMPILED);
#endif
#endif
#ifdef JF_OPTIONAL_VARIABLE
JF_OPTIONAL_VARIABLE(__x86_indirect_thunk_rax, const u8);
JF_OPTIONAL_VARIABLE(__indirect_thunk_end, const u8);
JF_OPTIONAL_VARIABLE(__static_call_text_start, const u8);
JF_OPTIONAL_VARIABLE(srso_alias_safe_ret, const u8);
JF_OPTIONAL_VARIABLE(srso_alias_return_thunk, const u8);
JF_OPTIONAL_VARIABLE(x86_return_thunk, const u8 *const);
#endif

/*
 * The kernel functions whose entry jitframe traces.  The comment above or beside an entry lists the
 * function's arguments in order, as far as jitframe uses them.
 */
#ifdef JF_SITE
JF_SITE(IS_TEXT, JF_TEXT, { "__kernel_text_address" }),			/* address */
/* state, task, regs, frame */
JF_SITE(UNWIND_START, JF_START, { "__unwind_start" }, .redirected = true),
JF_SITE(UNWIND_SLOT, JF_ESSENTIAL, { "unwind_get_return_address_ptr" }),	/* state */
JF_SITE(UNWINDER, JF_ESSENTIAL, { "unwind_next_frame" }),		/* state */
JF_SITE(PACK_FREE, JF_IMAGES | JF_SCAN_FILTERS, { "text_poke_set" }),	/* start, filler, size */
/* start, old code, its size, new code, its size */
JF_SITE(TEXT_POKE, JF_KPROBES | JF_SHORTCUTS, { "perf_event_text_poke" }),
JF_SITE(KPROBE_ARM, JF_KPROBE_SLOTS, { "arch_arm_kprobe" }),		/* kprobe */
JF_SITE(KPROBE_HIT, JF_KPROBE_HOOK, { "kprobe_ftrace_handler" }),	/* ip, parent, ops, regs */
JF_SITE(KPROBES_WRITE, 0, { "write_enabled_file_bool" }, .optional = true),
JF_SITE(KPROBES_SET, 0, { "kprobes_enabled_set" }, .optional = true),
JF_SITE(PRINT_FRAME, 0, { "sprint_backtrace_build_id" }, .optional = true), /* buffer, address */
JF_SITE(RMMOD, 0, { "__x64_sys_delete_module" }, .optional = true),
#endif

#ifdef JF_REPLACED
JF_REPLACED(IS_TEXT, __kernel_text_address);
JF_REPLACED(UNWIND_START, __unwind_start);
/* Calls of this function are never redirected.  next_step.c uses jf_original() on it. */
JF_REPLACED(UNWINDER, unwind_next_frame);
JF_REPLACED(KPROBES_WRITE, write_enabled_file_bool);
JF_REPLACED(KPROBES_SET, kprobes_enabled_set);
#endif

#ifdef JF_SKIPPED
JF_SKIPPED(__kernel_text_address, JF_TEXT),
JF_SKIPPED(kernel_text_address, JF_TEXT),
JF_SKIPPED(core_kernel_text, JF_TEXT),
JF_SKIPPED(is_module_text_address, JF_TEXT),
JF_SKIPPED(__module_text_address, JF_TEXT),
JF_SKIPPED(__module_address, JF_TEXT),
JF_SKIPPED(is_ftrace_trampoline, JF_TEXT),
JF_SKIPPED(ftrace_ops_trampoline, JF_TEXT),
JF_SKIPPED(__is_insn_slot_addr, JF_TEXT),
JF_SKIPPED(is_bpf_text_address, JF_TEXT),
JF_SKIPPED(bpf_ksym_find, JF_TEXT),
JF_SKIPPED(__unwind_start, JF_START),
#endif
