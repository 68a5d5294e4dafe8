/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFT_BPF_COMMON_H
#define _JFT_BPF_COMMON_H

#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

char LICENSE[] SEC("license") = "GPL";

/* The tests set and read these, through the map that holds them. */
struct shared {
	__u64 input;
	__u64 runs;
} shared SEC(".bss");

/* A helper call, and enough stack for a private one where the kernel has that. */
static __always_inline void work(void)
{
	char comm[96];

	bpf_get_current_comm(comm, sizeof(comm));
	shared.runs++;
}

#endif /* _JFT_BPF_COMMON_H */
