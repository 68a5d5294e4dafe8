/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What src/hook/ offers to the rest of the module.  That folder attaches jitframe to the kernel's
 * stack unwinder and to its symbol lookups.  Each function is described where it is defined.
 */
#ifndef _JF_HOOK_HOOK_H
#define _JF_HOOK_HOOK_H

#include <linux/types.h>

#include "abi/features.h"
#include "abi/sites.h"
#include "watch/watch.h"

struct seq_file;

int jf_hook_watch(void);
int jf_hook_start(void);
void jf_hook_enable(void);
void jf_hook_stop(void);
bool jf_hook_sees_traces(void);
bool jf_hook_is_obstructed(enum jf_feature feature, char *reason, size_t size);
const char *jf_hook_type_name(void);
void jf_hook_show(struct seq_file *m);

/* perf_maps.c */
size_t jf_perf_correct_maps(void *records, size_t room);

/* recorders.c */
void jf_prepare_recorder(void);

/* redirections.c */
extern struct task_struct *jf_redirection_tester;

bool __jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call);

/*
 * Every ftrace handler that may redirect calls to the kernel function @site calls this first.  It
 * returns true if @call is the test call that jf_redirection_works() makes.  The call has then been
 * redirected to the test's own target, and the handler must return without doing anything more.
 */
static inline bool jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call)
{
	return unlikely(READ_ONCE(jf_redirection_tester)) && __jf_is_redirection_test(site, call);
}

bool jf_redirection_works(enum jf_site site, void (*call_site)(enum jf_site site));

/* symbols.c */
void jf_symbols_watch(void);
void jf_symbols_call_site(enum jf_site site);

#endif /* _JF_HOOK_HOOK_H */
