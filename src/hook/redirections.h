/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_HOOK_REDIRECTIONS_H
#define _JF_HOOK_REDIRECTIONS_H

#include "watch/sites.h"

extern struct task_struct *jf_redirection_tester;

bool __jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call);

/* A handler that may redirect calls to @site asks this first, and does nothing more if so. */
static inline bool jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call)
{
	return unlikely(READ_ONCE(jf_redirection_tester)) && __jf_is_redirection_test(site, call);
}

bool jf_redirection_works(enum jf_site site, void (*call_site)(enum jf_site site));

#endif /* _JF_HOOK_REDIRECTIONS_H */
