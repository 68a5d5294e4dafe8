/* SPDX-License-Identifier: GPL-2.0 */
/* What the module can't be built without, and what differs between versions. */
#ifndef _JF_COMPAT_CONFIG_H
#define _JF_COMPAT_CONFIG_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "jitframe needs Linux 6.1 or later"
#endif
#ifndef CONFIG_X86_64
#error "jitframe needs CONFIG_X86_64"
#endif
#if !defined(CONFIG_UNWINDER_ORC) && !defined(CONFIG_UNWINDER_FRAME_POINTER)
#error "jitframe needs CONFIG_UNWINDER_ORC or CONFIG_UNWINDER_FRAME_POINTER"
#endif
#ifndef CONFIG_KPROBES_ON_FTRACE
#error "jitframe needs CONFIG_KPROBES and CONFIG_DYNAMIC_FTRACE"
#endif
#if !defined(CONFIG_BPF_SYSCALL) || !defined(CONFIG_BPF_JIT)
#error "jitframe needs CONFIG_BPF_SYSCALL and CONFIG_BPF_JIT"
#endif

/* Exception callbacks brought subprograms that func_cnt leaves out. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0)
#define jf_bpf_nr_funcs(aux)	((aux)->real_func_cnt)
#else
#define jf_bpf_nr_funcs(aux)	((aux)->func_cnt)
#endif

/* bpf_address_lookup() returns the name's length, and once returned the name. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#define jf_name_found(name)	((unsigned long)strlen(name))
#else
#define jf_name_found(name)	((unsigned long)(name))
#endif

/* The unbound system workqueue. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 17, 0)
#define JF_WORKQUEUE		system_dfl_wq
#else
#define JF_WORKQUEUE		system_unbound_wq
#endif

#endif /* _JF_COMPAT_CONFIG_H */
