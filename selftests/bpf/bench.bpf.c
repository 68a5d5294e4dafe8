// SPDX-License-Identifier: GPL-2.0
/*
 * For the benchmark.  Once shared.input is non-zero, take 200 stack traces from a subprogram, so
 * that each has two BPF frames.  Then store the mean time in nanoseconds in shared.runs, and the
 * number of frames in shared.input.
 */
#include "common.h"

__u64 trace[32] SEC(".data.trace");

static __noinline int take_traces(void *context)
{
	__u64 start = bpf_ktime_get_ns();
	long size = 0;
	int i;

	for (i = 0; i < 200; i++)
		size = bpf_get_stack(context, trace, sizeof(trace), 0);
	shared.runs = (bpf_ktime_get_ns() - start) / 200;
	return size;
}

static __always_inline int take_traces_once(void *context)
{
	if (shared.input && !shared.runs)
		shared.input = take_traces(context) / sizeof(__u64);
	return 0;
}

SEC("fentry")
int traces(void *context)
{
	return take_traces_once(context);
}

/* Used instead of traces() on a kernel that can't attach fentry programs to its functions. */
SEC("raw_tp/consume_skb")
int traces_at_tracepoint(void *context)
{
	return take_traces_once(context);
}
