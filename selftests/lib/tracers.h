/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own tracers, in an instance of their own, and reading traces. */
#ifndef _JFT_TRACERS_H
#define _JFT_TRACERS_H

#include "system.h"

#define INSTANCE	TRACEFS "instances/jitframe/"
#define PROBE_EVENT	INSTANCE "events/jitframe/probe/"

/* getpgid() runs through these, and little else does.  The second calls the first. */
const char *probed(void);
#define PROBED		probed()
#define PROBED_SYSCALL	"__x64_sys_getpgid"

/* Frames, for has_frames(), which knows what PROBED stands for. */
#define ENTRY		"x64_sys_call~ do_syscall_64 entry_SYSCALL_64_after_hwframe"
#define FROM_PROBED	"PROBED " PROBED_SYSCALL " " ENTRY
#define IN_FILTER	"bpf_classic_filter sk_filter_trim_cap unix_dgram_sendmsg"
#define IN_FILTERS_KPROBE \
	"kprobe_ftrace_handler ftrace_trampoline skb_get_poff bpf_skb_get_pay_offset~ " IN_FILTER
/* A dump shows only words of the stack, and a trampoline that was jumped to has none. */
#define IN_KPROBE_UNDER_FEXIT \
	"kprobe_ftrace_handler ftrace_trampoline PROBED " PROBED_SYSCALL " bpf_trampoline_* " \
	PROBED_SYSCALL "~ " ENTRY

void start_tracer(const char *tracer, const char *function);
void start_graph_tracer(const char *functions);
void stop_graph_tracer(void);
uint64_t start_optimized_probe(void);
void stop_tracers(void);
bool turn_ftrace_off(void);

bool has_frames(const char *trace, const char *frames);
bool expect_frames(const char *trace, const char *frames);
bool expect_reliable(const char *trace, const char *frames);
char *catch_trace(void (*action)(void));
bool unwinds_through_bpf(void);
void call_getpgid(void);
void send_through_filter(void);

#endif /* _JFT_TRACERS_H */
