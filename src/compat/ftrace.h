/* SPDX-License-Identifier: GPL-2.0 */
/* ftrace's state, its sites and its trampolines. */
#ifndef _JF_COMPAT_FTRACE_H
#define _JF_COMPAT_FTRACE_H

#include "abi/sites.h"
#include "compat/bpf.h"
#include "compat/imports.h"

/*
 * After an internal error, ftrace_kill() stops all patching until the next boot.  Deaths
 * may then go unseen, and ftrace's calls to this module can't be removed.
 */
static inline bool jf_ftrace_is_dead(void)
{
	return READ_ONCE(*jf_kernel.ftrace_disabled);
}

/*
 * The flag for an ftrace_ops that redirects calls.  With it, an fexit program on the same function
 * follows the redirection.  But some kernels then refuse that program, and leave the function
 * unfit for any other until the next boot.  To probe for that fault is to suffer it, so only
 * versions that are known to be sound get the flag.  On the others we yield to such programs.
 */
#if defined(JF_HAS_DIRECT_MULTI) || JF_LINUX_FROM(6, 18) || JF_STABLE_FROM(6, 12, 60) || \
	JF_STABLE_FROM(6, 6, 118)
#define JF_REDIRECTS	FTRACE_OPS_FL_IPMODIFY
#else
#define JF_REDIRECTS	0
#endif

/* The tracing site at @addr, or that of the function which starts there; or 0. */
static inline unsigned long jf_ftrace_location(unsigned long addr)
{
	return jf_call(ftrace_location)(addr);
}

#if JF_READS_COMPILED
/* The first tracing site that touches @first to @last, or 0. */
static inline unsigned long jf_tracing_site_in(unsigned long first, unsigned long last)
{
	return jf_call(ftrace_location_range)(first, last);
}
#endif

int jf_find_tracing_site(enum jf_site id, unsigned long *ip);
void jf_each_ftrace_trampoline(void (*visit)(unsigned long start, size_t size));

/*
 * Calling the kernel functions that jitframe may replace: the JF_REPLACED entries of abi/needs.h.
 *
 * jf_original(SITE)(arguments) runs the kernel's own code, from the instruction after the
 * function's tracing site.  A replacement uses it so that kprobes inside the function, and tracers
 * of its callees, still fire.  Tracers of the function's entry have seen the call already.
 *
 * jf_through_site(SITE)(arguments) is an ordinary call of the function, through its tracing site.
 */

#define JF_REPLACED(id, declaration)				\
	JF_DECLARE_JUMP(jf_original_##id, declaration);		\
	JF_DECLARE_JUMP(jf_through_site_##id, declaration)
#include "abi/needs.h"

#define jf_original(id)		jf_original_##id
#define jf_through_site(id)	jf_through_site_##id

void jf_bind_replaced(enum jf_site site, unsigned long function, unsigned long tracing_site);

#endif /* _JF_COMPAT_FTRACE_H */
