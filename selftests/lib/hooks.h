/* SPDX-License-Identifier: GPL-2.0 */
/* Putting each kind of return hook on kernel functions, through the interfaces that users have. */
#ifndef _JFT_HOOKS_H
#define _JFT_HOOKS_H

#include "system.h"

/* The parameter that runs jf_hooked's functions, and the names of those functions. */
#define HOOKED_RUN		"/sys/module/jf_hooked/parameters/run"
#define HOOKED_FUNCTIONS	"jfh_outer jfh_recursive jfh_tail jfh_inner"
/* The frames below jfh_inner(), for has_frames().  jfh_tail() has left none. */
#define HOOKED_CHAIN		"jfh_recursive jfh_recursive jfh_recursive jfh_outer jfh_run"

enum hook {
	NO_HOOK,
	HOOK_KRETPROBE,	/* a BPF program on a kretprobe, as bpftrace attaches it */
	HOOK_GRAPH,	/* the function_graph tracer */
	HOOK_MULTI,	/* a BPF program on a kprobe.multi link with BPF_F_KPROBE_MULTI_RETURN */
	HOOK_SESSION,	/* a BPF program on a kprobe session */
	HOOK_FPROBE,	/* an fprobe event with an exit handler, from dynamic_events */
	NR_HOOKS
};

const char *why_no_hook(enum hook hook);
void add_hook(enum hook hook, const char *functions);
void remove_hooks(void);

#endif /* _JFT_HOOKS_H */
