/* SPDX-License-Identifier: GPL-2.0 */
/* One small use of each kind of generated code. */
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
	STOCK_IS_RIGHT	= 1 << 0,	/* the stock ORC unwinder has no fault here */
	ONCE		= 1 << 1,	/* a run ends the code's life */
	ALONE		= 1 << 2,	/* it changes the system, or shares a tracer */
	STOCK_FP_IS_RIGHT = 1 << 3,	/* the frame-pointer unwinder has none */
	NEEDS_ORC	= 1 << 4,	/* on x86 */
	NOT_ON_RT	= 1 << 5,
	THROUGH_PLT	= 1 << 6,	/* it runs the last instruction of a program's region */
	MASKS_STEP	= 1 << 7,	/* the oracle can't step it; exceptions_test checks it */
};

struct workload {
	const char *name;
	const char *kind;	/* of a region that it must run through */
	void (*start)(struct running *r);
	void (*run)(struct running *r);
	void (*stop)(struct running *r);	/* optional */
	unsigned int flags;
	const char *needs;	/* a symbol of the kernels that can run it */
};

extern const struct workload bpf_workloads[], attached_workloads[];
extern const struct workload cpu_workloads[];	/* in arch/ */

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
