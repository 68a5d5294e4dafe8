/* SPDX-License-Identifier: GPL-2.0 */
/* What a handler at a function's entry can do with the call. */
#ifndef _JF_ARCH_WATCH_H
#define _JF_ARCH_WATCH_H

#include <linux/ftrace.h>

/* The call's argument number @n, from 0 to 4. */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n);

/*
 * Run @function, with the same arguments, in place of the traced one.  Only at a site that
 * is .redirected in abi/needs.h.  If a live patch has redirected the call already, do nothing.
 */
static inline void jf_redirect(struct ftrace_regs *call, const void *function);

/* Before @ops is registered: have its site go straight to @gate, while it is the only user. */
static inline void jf_set_gate(struct ftrace_ops *ops, const void *gate);

/* Does the tracing site at @site call a tracer now? */
static inline bool jf_site_calls(const void *site);

#include "ftrace_regs.h"

#endif /* _JF_ARCH_WATCH_H */
