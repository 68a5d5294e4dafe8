/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_GATES_H
#define _JF_ARCH_X86_HOOK_GATES_H

#include <linux/types.h>

enum jf_gate {
	JF_GATE_STEP,	/* corrects each step: hook=ftrace */
	JF_GATE_KPROBE,	/* corrects each step in place of our kprobe: hook=auto */
	JF_GATE_TEXT,	/* lets a walk into a region */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	JF_GATE_START,	/* takes over a walk that starts in one */
#endif
	JF_NR_GATES
};

/* In gates_64.S.  A counted entry is for kernels that track the depth of calls. */
extern const char jf_step_gate[], jf_kprobe_gate[], jf_text_gate[], jf_start_gate[];
extern const char jf_step_gate_counted[], jf_kprobe_gate_counted[], jf_text_gate_counted[],
		  jf_start_gate_counted[];

int jf_gate_use(enum jf_gate gate, bool on);
bool jf_gate_is_on(enum jf_gate gate);

#endif /* _JF_ARCH_X86_HOOK_GATES_H */
