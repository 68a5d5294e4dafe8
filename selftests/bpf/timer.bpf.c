// SPDX-License-Identifier: GPL-2.0
/* A program that starts a BPF timer of 20 ms, and the timer's callback. */
#include "common.h"

struct holder {
	struct bpf_timer timer;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, int);
	__type(value, struct holder);
} timers SEC(".maps");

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
