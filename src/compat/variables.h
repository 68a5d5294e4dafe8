/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported variables of every suitable kernel.  The includer defines JF_VARIABLE(). */
JF_VARIABLE(bpf_lock);
JF_VARIABLE(bpf_kallsyms);
JF_VARIABLE(bpf_jit_harden);
JF_VARIABLE(bpf_jit_kallsyms);
JF_VARIABLE(pack_mutex);
JF_VARIABLE(pack_list);
JF_VARIABLE(ftrace_lock);
JF_VARIABLE(ftrace_ops_trampoline_list);
JF_VARIABLE(ftrace_disabled);
JF_VARIABLE(kprobe_mutex);
JF_VARIABLE(kprobe_table);
JF_VARIABLE(kprobes_all_disarmed);
JF_VARIABLE(aggr_pre_handler);
JF_VARIABLE(optprobe_template_entry);
JF_VARIABLE(optprobe_template_end);
JF_VARIABLE(nr_ksymbol_events);
JF_VARIABLE(text_mutex);
#undef JF_VARIABLE
