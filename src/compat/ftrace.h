/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Access to ftrace's unexported state and functions.  A "tracing site" is the instruction at a
 * function's entry that ftrace patches into a call.
 */
#ifndef _JF_COMPAT_FTRACE_H
#define _JF_COMPAT_FTRACE_H

#include "abi/sites.h"
#include "compat/bpf.h"
#include "compat/imports.h"

/*
 * Return true if ftrace has shut itself down.  After an internal error, ftrace_kill() stops all
 * patching until the next boot.  jitframe may then miss the freeing of generated code, and ftrace's
 * calls into this module can't be removed any more.
 */
static inline bool jf_ftrace_is_dead(void)
{
	return READ_ONCE(*jf_kernel.ftrace_disabled);
}

/*
 * Call ftrace_location().  If @addr is a tracing site, or the start of a function that has one,
 * return the address of the tracing site.  Otherwise return 0.
 */
static inline unsigned long jf_ftrace_location(unsigned long addr)
{
	return jf_call(ftrace_location)(addr);
}

#if JF_READS_COMPILED
/* Return the first tracing site that overlaps the bytes from @first to @last, or 0 if none does. */
static inline unsigned long jf_tracing_site_in(unsigned long first, unsigned long last)
{
	return jf_call(ftrace_location_range)(first, last);
}
#endif

unsigned long jf_redirect_flags(void);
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

#define JF_REPLACED(id, declaration) JF_DECLARE_JUMP(jf_original_##id, declaration)
#include "abi/needs.h"

#define JF_REPLACED(id, declaration) JF_DECLARE_JUMP(jf_through_site_##id, declaration)
#include "abi/needs.h"

#define jf_original(id)		jf_original_##id
#define jf_through_site(id)	jf_through_site_##id

void jf_bind_replaced(enum jf_site site, unsigned long function, unsigned long tracing_site);

#endif /* _JF_COMPAT_FTRACE_H */
