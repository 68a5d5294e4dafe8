/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The function that the load-time self-test puts a kprobe in, and the label of the instruction to
 * probe.  probed_64.S defines both.
 */
#ifndef _JF_ARCH_X86_PROBED_H
#define _JF_ARCH_X86_PROBED_H

#include <linux/types.h>

void jf_probed_at_load(void);
extern u8 jf_probed_instruction[];

#endif /* _JF_ARCH_X86_PROBED_H */
