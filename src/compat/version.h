/* SPDX-License-Identifier: GPL-2.0 */
/* What the module can't be built without, and what differs between versions. */
#ifndef _JF_COMPAT_CONFIG_H
#define _JF_COMPAT_CONFIG_H

#include <linux/version.h>

#define JF_LINUX_FROM(major, minor) \
	(LINUX_VERSION_MAJOR * 1000 + LINUX_VERSION_PATCHLEVEL >= (major) * 1000 + (minor))

#if !JF_LINUX_FROM(6, 1)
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
#if JF_LINUX_FROM(6, 7)
#define jf_bpf_nr_funcs(aux)	((aux)->real_func_cnt)
#else
#define jf_bpf_nr_funcs(aux)	((aux)->func_cnt)
#endif

/* bpf_address_lookup() returns the name's length, and once returned the name. */
#if JF_LINUX_FROM(6, 10)
#define jf_name_found(name)	((unsigned long)strlen(name))
#else
#define jf_name_found(name)	((unsigned long)(name))
#endif

/* The unbound system workqueue. */
#if JF_LINUX_FROM(6, 17)
#define JF_WORKQUEUE		system_dfl_wq
#else
#define JF_WORKQUEUE		system_unbound_wq
#endif

#endif /* _JF_COMPAT_CONFIG_H */
