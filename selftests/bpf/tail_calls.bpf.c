// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls: direct, indirect and from a subprogram.  The tests enter each program both by a call
 * and by a tail call, because the two take different paths through the prologue.
 */
#include "common.h"

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __u32);
} slots SEC(".maps");

/* The programs tail-call each other in a ring.  Return 0 on every eighth run, to end that. */
static __always_inline int go_on(void)
{
	return ++shared.runs % 8;
}

SEC("tc")
int direct(struct __sk_buff *skb)
{
	__u32 bytes = 0;

	bpf_skb_load_bytes(skb, 0, &bytes, sizeof(bytes));
	if (go_on())
		bpf_tail_call_static(skb, &slots, 1);
	return bytes + skb->len;
}

SEC("tc")
int indirect(struct __sk_buff *skb)
{
	if (go_on())
		bpf_tail_call(skb, &slots, shared.input + 2);
	return skb->len;
}

static __noinline int jumps_away(struct __sk_buff *skb)
{
	if (go_on())
		bpf_tail_call_static(skb, &slots, 0);
	return skb->len;
}

SEC("tc")
int nested(struct __sk_buff *skb)
{
	return jumps_away(skb) + 1;
}
