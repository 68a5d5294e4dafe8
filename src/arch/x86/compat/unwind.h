/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of the x86 unwinders. */
#ifndef _JF_ARCH_X86_COMPAT_UNWIND_H
#define _JF_ARCH_X86_COMPAT_UNWIND_H

#include "compat/imports.h"

static inline int jf_get_stack_info(unsigned long sp, struct task_struct *task,
				    struct stack_info *info, unsigned long *visited)
{
	return jf_call(get_stack_info)((void *)sp, task, info, visited);
}

/* Does the stock ORC unwinder have a layout for this generated instruction? */
static inline bool jf_orc_knows(unsigned long addr)
{
	return jf_call(ftrace_ops_trampoline)(addr) || jf_call(bpf_has_frame_pointer)(addr);
}

#endif /* _JF_ARCH_X86_COMPAT_UNWIND_H */
