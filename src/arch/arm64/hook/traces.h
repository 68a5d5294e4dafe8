/* SPDX-License-Identifier: GPL-2.0 */
/* Each of these stands in for the kernel's function of that name, and is entered as that is. */
#ifndef _JF_ARCH_ARM64_HOOK_TRACES_H
#define _JF_ARCH_ARM64_HOOK_TRACES_H

#include <linux/perf_event.h>
#include <linux/stacktrace.h>

typeof(stack_trace_save) jf_stack_trace_save;
typeof(stack_trace_save_tsk) jf_stack_trace_save_tsk;
typeof(stack_trace_save_regs) jf_stack_trace_save_regs;
typeof(perf_callchain_kernel) jf_perf_callchain_kernel;

#endif /* _JF_ARCH_ARM64_HOOK_TRACES_H */
