/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a kernel's configuration must have, for the tool and for DKMS, which
 * judge a kernel from outside.  The includer says what JF_OPTION() does, and a
 * leading ! means that the option must be off.
 */
JF_OPTION("CONFIG_X86_64");
JF_OPTION("CONFIG_MODULES");
JF_OPTION("CONFIG_KPROBES");
JF_OPTION("CONFIG_DYNAMIC_FTRACE");
JF_OPTION("CONFIG_KPROBES_ON_FTRACE");
JF_OPTION("CONFIG_OPTPROBES");
JF_OPTION("CONFIG_KALLSYMS_ALL");
JF_OPTION("CONFIG_BPF_SYSCALL");
JF_OPTION("CONFIG_BPF_JIT");
JF_OPTION("CONFIG_PERF_EVENTS");
JF_OPTION("!CONFIG_UNWINDER_GUESS");
#undef JF_OPTION
