/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an ftrace handler at a kernel function's entry can do with the traced call.  Each CPU's
 * ftrace_regs.h defines these functions.
 */
#ifndef _JF_ARCH_WATCH_H
#define _JF_ARCH_WATCH_H

#include <linux/ftrace.h>

/* Return argument number @n of the traced call.  @n is from 0 to 4. */
static __always_inline unsigned long jf_arg(struct ftrace_regs *call, unsigned int n);

/*
 * When the handler returns, run @function in place of the traced function, with the same arguments.
 * Use this only for a function that abi/needs.h lists as JF_REPLACED.  If a live patch has already
 * redirected the call, this does nothing.
 */
static inline void jf_redirect(struct ftrace_regs *call, const void *function);

/*
 * Call this before registering @ops.  While @ops is the traced function's only ftrace user, ftrace
 * will then enter @gate, an assembly trampoline of ours, and not call @ops->func.  @gate may be
 * NULL.
 */
static inline void jf_set_gate(struct ftrace_ops *ops, const void *gate);

/*
 * @site is the address of the instruction that ftrace patches at a function's entry.  Return true
 * if that instruction is now a call, which means that somebody traces the function.
 */
static inline bool jf_site_calls(const void *site);

#include "ftrace_regs.h"

#endif /* _JF_ARCH_WATCH_H */
