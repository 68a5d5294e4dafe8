/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's part of abi/needs.h. */
#ifdef JF_LINUX
JF_LINUX(6, 1);
#endif
#ifdef JF_OPTION
JF_OPTION(CONFIG_X86_64);
JF_OPTION(CONFIG_KPROBES_ON_FTRACE);
JF_OPTION(CONFIG_OPTPROBES);
#endif
#ifdef JF_NO_OPTION
JF_NO_OPTION(CONFIG_UNWINDER_GUESS, "that unwinder follows no frames");
#endif

#ifdef JF_FUNCTION
JF_FUNCTION(get_stack_info, JF_ESSENTIAL);
JF_FUNCTION(insn_decode, JF_ESSENTIAL);
JF_FUNCTION(ftrace_ops_trampoline, JF_FTRACE);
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
#if JF_READS_COMPILED
JF_VARIABLE(_stext, const u8, JF_COMPILED);
#endif
#endif
#ifdef JF_OPTIONAL_VARIABLE
JF_OPTIONAL_VARIABLE(__x86_indirect_thunk_rax, const u8);
JF_OPTIONAL_VARIABLE(__indirect_thunk_end, const u8);
JF_OPTIONAL_VARIABLE(__static_call_text_start, const u8);
JF_OPTIONAL_VARIABLE(x86_return_thunk, const u8 *const);
#endif

#ifdef JF_SITE
JF_SITE(IS_TEXT, JF_TEXT, { "__kernel_text_address" }),			/* address */
/* state, task, regs, frame */
JF_SITE(UNWIND_START, JF_START, { "__unwind_start" }, .redirected = true),
JF_SITE(UNWIND_SLOT, JF_ESSENTIAL, { "unwind_get_return_address_ptr" }),	/* state */
JF_SITE(UNWINDER, JF_ESSENTIAL, { "unwind_next_frame" }),		/* state */
JF_SITE(TRAMPOLINE_FINALIZE, JF_IMAGES,					/* start */
	{ "arch_protect_bpf_trampoline", "set_memory_rox", "set_memory_x" }),
JF_SITE(PACK_FREE, JF_IMAGES | JF_SCAN_FILTERS, { "text_poke_set" }),	/* start, filler, size */
JF_SITE(TEXT_POKE, JF_KPROBES, { "perf_event_text_poke" }),	/* start, old, size, new, size */
JF_SITE(KPROBE_ARM, JF_KPROBE_SLOTS, { "arch_arm_kprobe" }),		/* kprobe */
JF_SITE(KPROBE_HIT, JF_KPROBE_HOOK, { "kprobe_ftrace_handler" }),	/* ip, parent, ops, regs */
JF_SITE(KPROBES_SWITCH, 0, { "write_enabled_file_bool" }, .optional = true),
JF_SITE(RMMOD, 0, { "__x64_sys_delete_module" }, .optional = true),
#endif
