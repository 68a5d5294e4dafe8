// SPDX-License-Identifier: GPL-2.0
/* Plain programs: subprograms, callbacks, and code that pushes in its body. */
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

struct holder {
	struct bpf_timer timer;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, struct holder);
} timers SEC(".maps");

static int on_iteration(__u32 index, void *context)
{
	shared.runs += bpf_get_prandom_u32() | 1;
	return 0;
}

SEC("tc")
int loops(struct __sk_buff *skb)
{
	/* The verifier inlines the first; variable flags make the second a real callback. */
	bpf_loop(2, on_iteration, NULL, 0);
	bpf_loop(2, on_iteration, NULL, shared.input);
	return 0;
}

static int on_timer(void *map, int *key, struct holder *value)
{
	shared.runs += bpf_get_prandom_u32() | 1;
	return 0;
}

SEC("tc")
int starts_timer(struct __sk_buff *skb)
{
	int key = 0;
	struct holder *holder = bpf_map_lookup_elem(&timers, &key);

	if (!holder)
		return 1;
	bpf_timer_init(&holder->timer, &timers, 1);
	bpf_timer_set_callback(&holder->timer, on_timer);
	return bpf_timer_start(&holder->timer, 20000000, 0);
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
