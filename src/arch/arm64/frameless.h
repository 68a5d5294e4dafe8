/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_HOOK_FRAMELESS_H
#define _JF_ARCH_ARM64_HOOK_FRAMELESS_H

struct pt_regs;
struct task_struct;

unsigned long jf_find_lost_return(const struct task_struct *task, unsigned long pc,
				  const struct pt_regs *regs);

#endif /* _JF_ARCH_ARM64_HOOK_FRAMELESS_H */
