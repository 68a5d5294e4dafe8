/* SPDX-License-Identifier: GPL-2.0 */
/* The unexported parts of arm64's unwinder, and of its callers. */
#ifndef _JF_ARCH_ARM64_UNEXPORTED_H
#define _JF_ARCH_ARM64_UNEXPORTED_H

#include <linux/uaccess.h>

#include "compat/imports.h"
#include "compat/kprobes.h"

/* With neither @regs nor another task, the first frame is in the function that uses this. */
static __always_inline void jf_arch_stack_walk(stack_trace_consume_fn consume, void *cookie,
					       struct task_struct *task, struct pt_regs *regs)
{
	jf_call(arch_stack_walk)(consume, cookie, task, regs);
}

static inline unsigned int jf_trace_from_regs(struct pt_regs *regs, unsigned long *store,
					      unsigned int size)
{
	return jf_call(stack_trace_save_regs)(regs, store, size, 0);
}

static inline void jf_put_task_stack(struct task_struct *task)
{
	jf_call(put_task_stack)(task);
}

/* As in_sched_functions().  What its two calls would cost pays for our hook. */
static __always_inline bool jf_in_scheduler(unsigned long ip)
{
	const u8 *at = (const u8 *)ip;

	return (at >= jf_kernel.__sched_text_start && at < jf_kernel.__sched_text_end) ||
	       (at >= jf_kernel.__lock_text_start && at < jf_kernel.__lock_text_end);
}

/* The start of this CPU's stack for interrupts. */
static __always_inline unsigned long jf_irq_stack(void)
{
	return (unsigned long)raw_cpu_read(*(unsigned long * __percpu *)
					   (unsigned long)jf_kernel.irq_stack_ptr);
}

/* The start of the stack on which this CPU reports that another has overflowed, or 0. */
static inline unsigned long jf_overflow_stack(void)
{
	unsigned long __percpu *stack = (void __percpu *)(unsigned long)jf_kernel.overflow_stack;

	return stack ? (unsigned long)raw_cpu_ptr(stack) : 0;
}

/*
 * The code that saves the registers of an interrupted kernel, and calls a handler.  __bad_stack
 * does that after a stack overflow, and lies just before the ordinary entry code.
 */
static inline unsigned long jf_find_entry_code(unsigned long *start)
{
	const u8 *first = jf_kernel.el1h_64_sync, *bad_stack = jf_kernel.__bad_stack;

	if (bad_stack && bad_stack < first && first - bad_stack < SZ_4K)
		first = bad_stack;
	*start = (unsigned long)first;
	return jf_kernel.el0t_64_sync - first;
}

static inline bool jf_is_kretprobe_hook(unsigned long ip)
{
	return ip == (unsigned long)jf_kernel.__kretprobe_trampoline;
}

/* Each hook keeps the true address with the x29 that its function was entered with.  0 for none. */
static inline unsigned long jf_undo_kretprobe_hook(struct task_struct *task, unsigned long fp)
{
	struct llist_node *cursor = NULL;

	return jf_call(kretprobe_find_ret_addr)(task, (void *)fp, &cursor);
}

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
static inline bool jf_is_graph_hook(unsigned long ip)
{
	return ip == (unsigned long)jf_kernel.return_to_handler;
}

static inline unsigned long jf_undo_graph_hook(struct task_struct *task, unsigned long fp)
{
	unsigned long ip = (unsigned long)jf_kernel.return_to_handler;
	int cursor = 0;

	if (task->ret_stack)
		ip = jf_call(ftrace_graph_ret_addr)(task, &cursor, ip, (void *)fp);
	return jf_is_graph_hook(ip) ? 0 : ip;
}
#else
static inline bool jf_is_graph_hook(unsigned long ip)
{
	return false;
}

static inline unsigned long jf_undo_graph_hook(struct task_struct *task, unsigned long fp)
{
	return 0;
}
#endif

/* As perf_guest_state().  perf's callers hold RCU. */
static __always_inline bool jf_perf_interrupted_a_guest(void)
{
#ifdef CONFIG_GUEST_PERF_EVENTS
	const struct perf_guest_info_callbacks *guests;

	guests = rcu_dereference_raw(*jf_kernel.perf_guest_cbs);
	return unlikely(guests) && guests->state();
#else
	return false;
#endif
}

/* The unexported parts of arming a kprobe. */

/*
 * stop_machine_cpuslocked() is to run @function on @data.  If that arms or disarms a kprobe, return
 * it; the caller then holds kprobe_mutex.  The data's type is private, and begins with a pointer
 * to the addresses.  Were that to change, we would find no probe, and the load's proof says so.
 */
static inline const struct kprobe *jf_patched_kprobe(const void *function, const void *data)
{
	void **addresses, *address;

	if (function != jf_kernel.aarch64_insn_patch_text_cb ||
	    get_kernel_nofault(addresses, (void **const *)data) ||
	    get_kernel_nofault(address, addresses))
		return NULL;
	return jf_kprobe_at(address);
}

#endif /* _JF_ARCH_ARM64_UNEXPORTED_H */
