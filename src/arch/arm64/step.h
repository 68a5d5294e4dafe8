/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_STEP_H
#define _JF_ARCH_ARM64_STEP_H

#include <jitframe/jitframe.h>

#define JF_MAX_RETURNS	2	/* addresses in a row's registers */

struct jf_record {
	unsigned long fp;
	unsigned long lr;
};

unsigned int jf_read_returns(const struct jitframe_row *row, const struct pt_regs *regs,
			     unsigned long *addresses);

#endif /* _JF_ARCH_ARM64_STEP_H */
