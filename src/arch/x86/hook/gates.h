/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_HOOK_GATES_H
#define _JF_ARCH_X86_HOOK_GATES_H

#include <linux/types.h>

enum jf_gate {
	JF_GATE_STEP,	/* corrects each step: hook=ftrace */
	JF_GATE_RESCUE,	/* corrects those for which our kprobe is skipped */
	JF_GATE_TEXT,	/* lets a walk into a region */
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	JF_GATE_START,	/* takes over a walk that starts in one */
#endif
	JF_NR_GATES
};

int jf_gate_use(enum jf_gate gate, bool on);
bool jf_gate_is_on(enum jf_gate gate);

#endif /* _JF_ARCH_X86_HOOK_GATES_H */
