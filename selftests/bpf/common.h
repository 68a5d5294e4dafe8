/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFT_BPF_COMMON_H
#define _JFT_BPF_COMMON_H

#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

char LICENSE[] SEC("license") = "GPL";

/* The tests' BPF programs all have these two variables, which the tests access through .bss. */
struct shared {
	__u64 input;
	__u64 runs;
} shared SEC(".bss");

/* Call a helper, and use enough stack to be given a private stack on kernels that have those. */
static __always_inline void work(void)
{
	char comm[96];

	bpf_get_current_comm(comm, sizeof(comm));
	shared.runs++;
}

#endif /* _JFT_BPF_COMMON_H */
