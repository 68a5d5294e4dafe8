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
#define PROBED_SYSCALL	SYSCALL("getpgid")

/* Frames, for has_frames(), which knows what PROBED stands for. */
#define FROM_PROBED	"PROBED " PROBED_SYSCALL " " ENTRY
#define IN_FILTER	"bpf_classic_filter sk_filter_trim_cap unix_dgram_sendmsg"
#define IN_FILTERS_KPROBE \
	KPROBE_CALLER " skb_get_poff bpf_skb_get_pay_offset~ " IN_FILTER
/* A dump shows only words of the stack, and a trampoline that was jumped to has none. */
#define IN_KPROBE_UNDER_FEXIT \
	KPROBE_CALLER " PROBED " PROBED_SYSCALL " bpf_trampoline_* " \
	PROBED_SYSCALL "~ " ENTRY

unsigned int ftrace_index(const char *name);
void start_tracer(const char *tracer, const char *function);
void start_graph_tracer(const char *functions);
void stop_graph_tracer(void);
uint64_t start_inner_probe(void);
void stop_tracers(void);
bool turn_ftrace_off(void);

bool has_frames(const char *trace, const char *frames);
bool expect_frames(const char *trace, const char *frames);
bool is_reliable(const char *trace);
bool expect_reliable(const char *trace, const char *frames);
char *catch_trace(void (*action)(void));
char *dump_in_probe(void);
bool unwinds_through_bpf(void);
void call_getpgid(void);
void send_through_filter(void);

#endif /* _JFT_TRACERS_H */
