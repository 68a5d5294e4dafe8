/* SPDX-License-Identifier: GPL-2.0 */
/* The internals of jf_sampler.ko, which checks sampled stack traces: see sampler_main.c. */
#ifndef _JFS_H
#define _JFS_H

#include "lookup.h"
#include "sampler_uapi.h"

/*
 * These are in arch/CPU/sampling.c.  jfs_start() arranges for @sample to be called in each NMI, and
 * jfs_send_nmis() sends an NMI to all other CPUs.  On arm64, NMIs come only from the PMU, and only
 * if the kernel was booted with pseudo-NMIs.
 */
int jfs_start(void (*sample)(struct pt_regs *regs));
void jfs_stop(void);
void jfs_send_nmis(void);

bool jfs_is_generated(unsigned long ip);

void jfs_make_event_in_nmi(void);
int jfs_make_events(unsigned int count, bool in_nmis);

int jfs_trace_init(void);

/* How complete a sampled trace must be. */
enum jfs_trust {
	JFS_MAY_LACK,		/* jitframe may not have been loaded, so callers may be missing */
	/*
	 * A caller is missing only rarely: when the kernel skipped jitframe's hook, or jitframe
	 * couldn't work out the frame of a compiled function.
	 */
	JFS_SELDOM_LACKS,
	JFS_EXACT,
};

/*
 * Store the stack of the sample at @regs in @trace, set *@trust, and return the number of frames.
 * Returns a negative errno if the kernel marks the walk unreliable; don't check such a sample.
 */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size,
		   bool needs_jitframe, enum jfs_trust *trust);

#endif /* _JFS_H */
