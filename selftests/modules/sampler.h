/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFS_H
#define _JFS_H

#include "lookup.h"
#include "sampler_uapi.h"

/* Each CPU's part.  @sample is for NMIs, if the CPU has any. */
int jfs_start(void (*sample)(struct pt_regs *regs));
void jfs_stop(void);
void jfs_send_nmis(void);

bool jfs_is_generated(unsigned long ip);

void jfs_make_event_in_nmi(void);
int jfs_make_events(unsigned int count, bool in_nmis);

int jfs_trace_init(void);

enum jfs_trust {
	JFS_MAY_LACK,		/* callers, as the stock kernel's walk does */
	JFS_SELDOM_LACKS,	/* jitframe may be skipped, or not settle compiled code */
	JFS_EXACT,
};

/* The stack of the sample with @regs, and its length; or an error, if it may well be wrong. */
int jfs_save_trace(struct pt_regs *regs, unsigned long *trace, unsigned int size,
		   enum jfs_trust *trust);

#endif /* _JFS_H */
