/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Workloads.  Each one makes the kernel generate some kind of code, such as a BPF program, a
 * trampoline or a kprobe's buffer, and can then run that code on demand.
 */
#ifndef _JFT_WORKLOADS_H
#define _JFT_WORKLOADS_H

#include "programs.h"

/* What a running workload holds; stop_workload() releases it. */
struct running {
	struct programs first, second;
	int fds[3];
	uint64_t probed;
};

enum workload_flags {
	STOCK_IS_RIGHT	= 1 << 0,	/* ORC gets every stack right without jitframe */
	ONCE		= 1 << 1,	/* run() frees the code, so start() must precede each run */
	ALONE		= 1 << 2,	/* it changes a global setting or tracer: run no other */
	STOCK_FP_IS_RIGHT = 1 << 3,	/* frame pointers get every stack right without jitframe */
	NEEDS_ORC	= 1 << 4,	/* on x86-64, the kernel allows it only with ORC */
	NOT_ON_RT	= 1 << 5,	/* the kernel refuses it with PREEMPT_RT */
	THROUGH_PLT	= 1 << 6,	/* it runs the PLT that ends an arm64 program's region */
	MASKS_STEP	= 1 << 7,	/* the oracle can't step it; exceptions_test checks it */
};

struct workload {
	const char *name;
	const char *kind;	/* run() must pass through a region of this kind */
	void (*start)(struct running *r);
	void (*run)(struct running *r);
	void (*stop)(struct running *r);	/* optional */
	unsigned int flags;
	const char *needs;	/* if set, only kernels with this symbol can run it */
};

extern const struct workload bpf_workloads[], attached_workloads[];
extern const struct workload cpu_workloads[];	/* in arch/CPU/workloads.c */

const struct workload *workload_number(unsigned int number);
const struct workload *workload_named(const char *name);
const char *why_cannot_run(const struct workload *workload);
bool can_run(const struct workload *workload);
void start_workload(const struct workload *workload, struct running *r);
void stop_workload(const struct workload *workload, struct running *r);
void run_getpgid(struct running *r);
void run_attached(struct running *r);
void run_and_detach(struct running *r);

#endif /* _JFT_WORKLOADS_H */
