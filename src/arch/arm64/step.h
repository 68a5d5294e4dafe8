/* SPDX-License-Identifier: GPL-2.0 */
/* arm64's frame record, and what step.c offers to the other arm64 files. */
#ifndef _JF_ARCH_ARM64_STEP_H
#define _JF_ARCH_ARM64_STEP_H

#include <jitframe/jitframe.h>

/* The most return addresses that generated code can have in registers at one time. */
#define JF_MAX_RETURNS	2

/* A frame record, which x29 points to: the caller's x29, and the return address. */
struct jf_record {
	unsigned long fp;
	unsigned long lr;
};

unsigned int jf_read_returns(const struct jitframe_row *row, const struct pt_regs *regs,
			     unsigned long *addresses);

/*
 * Set once the kernel has made a struct_ops trampoline that has a false frame, and never cleared.
 */
extern bool jf_has_false_frames;

#endif /* _JF_ARCH_ARM64_STEP_H */
