/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_FRAMELESS_H
#define _JF_ARCH_X86_HOOK_FRAMELESS_H

struct pt_regs;
struct task_struct;

unsigned long jf_find_lost_return(struct task_struct *task, const struct pt_regs *regs);
unsigned long jf_find_lost_return_at(struct task_struct *task, unsigned long ip, unsigned long sp,
				     unsigned long bp);

#endif /* _JF_ARCH_X86_HOOK_FRAMELESS_H */
