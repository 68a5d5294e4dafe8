// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls: direct, indirect and from a subprogram.  Each program is entered
 * both by a call and by a tail call, since the prologue tells the two apart.
 */
#include "common.h"

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __u32);
} slots SEC(".maps");

/* Every eighth program to run ends the chain. */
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
