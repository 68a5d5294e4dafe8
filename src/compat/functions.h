/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported functions.  The includer says what JF_FUNCTION() does. */
JF_FUNCTION(__module_address);
JF_FUNCTION(bpf_get_btf_vmlinux);
JF_FUNCTION(bpf_map_get_curr_or_next);
JF_FUNCTION(bpf_prog_get_curr_or_next);
JF_FUNCTION(btf_find_by_name_kind);
JF_FUNCTION(btf_name_by_offset);
JF_FUNCTION(ftrace_location);
JF_FUNCTION(ftrace_ops_trampoline);
JF_FUNCTION(get_stack_info);
JF_FUNCTION(insn_decode);
JF_FUNCTION(kallsyms_lookup_size_offset);
JF_FUNCTION(kallsyms_show_value);
JF_FUNCTION(perf_event_ksymbol_output);
JF_FUNCTION(perf_iterate_sb);
JF_FUNCTION(task_call_func);
JF_FUNCTION(task_curr);
#undef JF_FUNCTION
