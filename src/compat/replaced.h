/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calling the kernel functions that jitframe may replace: the JF_REPLACED entries of abi/needs.h.
 *
 * jf_original(SITE)(arguments) runs the kernel's own code, from the instruction after the
 * function's tracing site.  A replacement uses it so that kprobes inside the function, and tracers
 * of its callees, still fire.  Tracers of the function's entry have seen the call already.
 *
 * jf_through_site(SITE)(arguments) is an ordinary call of the function, through its tracing site.
 */
#ifndef _JF_COMPAT_REPLACED_H
#define _JF_COMPAT_REPLACED_H

#include "abi/sites.h"
#include "compat/bpf.h"

#define JF_REPLACED(id, declaration)				\
	JF_DECLARE_JUMP(jf_original_##id, declaration);		\
	JF_DECLARE_JUMP(jf_through_site_##id, declaration)
#include "abi/needs.h"

#define jf_original(id)		jf_original_##id
#define jf_through_site(id)	jf_through_site_##id

void jf_bind_replaced(enum jf_site site, unsigned long function, unsigned long tracing_site);

#endif /* _JF_COMPAT_REPLACED_H */
