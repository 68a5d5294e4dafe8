/* SPDX-License-Identifier: GPL-2.0 */
/* arm64's side of <arch/compiled.h>. */
#ifndef _JF_ARCH_ARM64_COMPILED_CPU_H
#define _JF_ARCH_ARM64_COMPILED_CPU_H

/* The address of its ftrace_ops. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
#define JF_TRACED_PREFIX	8
#else
#define JF_TRACED_PREFIX	0
#endif

#endif /* _JF_ARCH_ARM64_COMPILED_CPU_H */
