// SPDX-License-Identifier: GPL-2.0
/*
 * A TCP congestion control.  For each ACK it loops shared.input + 1 times, so that a test can make
 * it slow enough for perf to sample.
 */
#include "common.h"

struct tcp_congestion_ops {
	void (*init)(void *sock);
	__u32 (*ssthresh)(void *sock);
	void (*cong_avoid)(void *sock, __u32 ack, __u32 acked);
	void (*pkts_acked)(void *sock, const void *sample);
	__u32 (*undo_cwnd)(void *sock);
	char name[16];
};

static int spin(__u32 index, void *context)
{
	shared.runs++;
	return 0;
}

SEC("struct_ops/cc_init")
void cc_init(void *context)
{
	shared.runs += bpf_get_prandom_u32() | 1;
}

SEC("struct_ops/cc_acked")
void cc_acked(void *context)
{
	bpf_loop(shared.input + 1, spin, NULL, 0);
}

SEC("struct_ops/cc_avoid")
void cc_avoid(void *context)
{
}

SEC("struct_ops/cc_ssthresh")
__u32 cc_ssthresh(void *context)
{
	return 10;
}

SEC("struct_ops/cc_undo")
__u32 cc_undo(void *context)
{
	return 10;
}

SEC(".struct_ops")
struct tcp_congestion_ops control = {
	.init = (void *)cc_init,
	.ssthresh = (void *)cc_ssthresh,
	.cong_avoid = (void *)cc_avoid,
	.pkts_acked = (void *)cc_acked,
	.undo_cwnd = (void *)cc_undo,
	.name = "jitframe_test",
};
