/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_HOOK_MISSING_H
#define _JF_ARCH_ARM64_HOOK_MISSING_H

#include <linux/sched.h>

#include "registry/step.h"

#define JF_MAX_MISSING	(1 + JF_MAX_RETURNS)

unsigned int jf_missing_frames(struct task_struct *task, unsigned long pc,
			       const struct pt_regs *regs, unsigned long *frames);

#endif /* _JF_ARCH_ARM64_HOOK_MISSING_H */
