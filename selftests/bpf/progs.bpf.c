// SPDX-License-Identifier: GPL-2.0
/* Programs with subprograms, callbacks and divisions.  Tests expect these line numbers. */
#include "common.h"

static __noinline int divide(__u64 a, __u64 b)
{
	return a / (b | 1) + a % (b | 3) + (a << (b & 7));
}

__noinline int replaceable(struct __sk_buff *skb)
{
	shared.runs++;
	return divide(bpf_ktime_get_ns(), skb->len) & 1;
}

SEC("tc")
int calls(struct __sk_buff *skb)
{
	__u64 before = bpf_ktime_get_ns();

	if (shared.input)
		return 0x12345;
	return replaceable(skb) + divide(before, bpf_get_prandom_u32());
}

static int on_iteration(__u32 index, void *context)
{
	shared.runs += bpf_get_prandom_u32() | 1;
	return 0;
}

SEC("tc")
int loops(struct __sk_buff *skb)
{
	/* The verifier inlines the first loop.  It can't the second, whose flags are variable. */
	bpf_loop(2, on_iteration, NULL, 0);
	bpf_loop(2, on_iteration, NULL, shared.input);
	return 0;
}

SEC("xdp")
int xdp_attached(struct xdp_md *xdp)
{
	shared.runs++;
	return XDP_PASS;
}

SEC("xdp")
int xdp_other(struct xdp_md *xdp)
{
	return XDP_DROP;
}
