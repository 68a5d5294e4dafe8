/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_KPROBE_H
#define _JF_ARCH_X86_HOOK_KPROBE_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>

extern struct kprobe jf_kprobe;	/* for gates_64.S */

int jf_kprobe_start(void);
int jf_kprobe_stop(void);
bool jf_kprobe_is_on(void);
bool jf_kprobe_handle(struct pt_regs *regs);

#endif /* _JF_ARCH_X86_HOOK_KPROBE_H */
