/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_KPROBE_H
#define _JF_ARCH_X86_HOOK_KPROBE_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>

extern struct kprobe jf_kprobe;	/* for gates_64.S */

int jf_kprobe_start(void);
int jf_kprobe_stop(void);
bool jf_kprobe_is_on(void);
unsigned long jf_kprobe_skips(void);
void jf_kprobe_rescue(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call);

#endif /* _JF_ARCH_X86_HOOK_KPROBE_H */
