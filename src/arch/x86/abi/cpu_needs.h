/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's part of abi/needs.h. */
JF_OPTION(CONFIG_X86_64)
JF_OPTION(CONFIG_KPROBES_ON_FTRACE)
JF_OPTION(CONFIG_OPTPROBES)
JF_NO_OPTION(CONFIG_UNWINDER_GUESS)

JF_FUNCTION(ftrace_ops_trampoline)
JF_FUNCTION(get_stack_info)
JF_FUNCTION(insn_decode)
JF_OPTIONAL_FUNCTION(bpf_has_frame_pointer)

JF_VARIABLE(const void, aggr_pre_handler)
JF_VARIABLE(const u8, optprobe_template_entry)
JF_VARIABLE(const u8, optprobe_template_end)

JF_SITE(UNWIND_START, "__unwind_start", NULL)			/* state, task, regs, frame */
JF_SITE(UNWIND_STEP, "unwind_next_frame", NULL)			/* state */
JF_SITE(TRAMPOLINE_FINALIZE, "arch_protect_bpf_trampoline", "set_memory_x")	/* start */
JF_SITE(PACK_FREE, "text_poke_set", NULL)			/* start, filler, size */
JF_SITE(TEXT_POKE, "perf_event_text_poke", NULL)		/* start, old, size, new, size */
JF_SITE(KPROBE_ARM, "arch_arm_kprobe", NULL)			/* kprobe */
JF_SITE(KPROBE_REGISTER, "register_kprobe", NULL)		/* kprobe */
JF_OPTIONAL_SITE(KPROBES_SWITCH, "write_enabled_file_bool")	/* as a file's write() */
JF_OPTIONAL_SITE(RMMOD, "__x64_sys_delete_module")
