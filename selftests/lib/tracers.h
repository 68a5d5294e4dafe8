/* SPDX-License-Identifier: GPL-2.0 */
/* Running the kernel's own tracers in a tracefs instance, and checking stack traces. */
#ifndef _JFT_TRACERS_H
#define _JFT_TRACERS_H

#include "system.h"

#define INSTANCE	TRACEFS "instances/jitframe/"
#define PROBE_EVENT	INSTANCE "events/jitframe/probe/"

/*
 * The functions on which the tests put their probes. getpgid() runs through both, and little else
 * does.  PROBED_SYSCALL calls PROBED.
 */
const char *probed(void);
#define PROBED		probed()
#define PROBED_SYSCALL	SYSCALL("getpgid")

/* Lists of frames for has_frames(), which replaces the word PROBED with the function's name. */
#define FROM_PROBED	"PROBED " PROBED_SYSCALL " " ENTRY
#define IN_FILTER	"bpf_classic_filter sk_filter_trim_cap unix_dgram_sendmsg"
#define IN_FILTERS_KPROBE \
	KPROBE_CALLER " skb_get_poff bpf_skb_get_pay_offset~ " IN_FILTER
/*
 * dump_stack() shows only addresses that are on the stack.  If PROBED_SYSCALL entered the BPF
 * trampoline by a jump, it left no return address there, so its second frame is optional.
 */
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
