/* SPDX-License-Identifier: GPL-2.0 */
/* Each of these stands in for the kernel's function of that name, and is entered as that is. */
#ifndef _JF_ARCH_ARM64_HOOK_TRACES_H
#define _JF_ARCH_ARM64_HOOK_TRACES_H

#include <linux/perf_event.h>
#include <linux/stacktrace.h>

unsigned int jf_stack_trace_save(unsigned long *entries, unsigned int size, unsigned int skip);
unsigned int jf_stack_trace_save_tsk(struct task_struct *task, unsigned long *entries,
				     unsigned int size, unsigned int skip);
unsigned int jf_stack_trace_save_regs(struct pt_regs *regs, unsigned long *entries,
				      unsigned int size, unsigned int skip);
void jf_perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs);

static_assert(__same_type(jf_stack_trace_save, stack_trace_save));
static_assert(__same_type(jf_stack_trace_save_tsk, stack_trace_save_tsk));
static_assert(__same_type(jf_stack_trace_save_regs, stack_trace_save_regs));
static_assert(__same_type(jf_perf_callchain_kernel, perf_callchain_kernel));

/* In gates.S. */
extern const char jf_gate_stack_trace_save[], jf_gate_stack_trace_save_tsk[];
extern const char jf_gate_stack_trace_save_regs[], jf_gate_perf_callchain_kernel[];

#endif /* _JF_ARCH_ARM64_HOOK_TRACES_H */
