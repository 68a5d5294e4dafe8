/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Wrappers for the unexported arm64 functions and variables that jitframe uses: those of the
 * unwinder, of the unwinder's callers, and of kprobes.
 */
#ifndef _JF_ARCH_ARM64_UNEXPORTED_H
#define _JF_ARCH_ARM64_UNEXPORTED_H

#include <linux/scs.h>
#include <linux/uaccess.h>

#include "compat/imports.h"
#include "compat/kprobes.h"

/*
 * Call the kernel's arch_stack_walk().  This wrapper is always inlined, and adds no frame.  So if
 * @regs is NULL and @task is the current task, the first frame is in the wrapper's caller.
 */
static __always_inline void jf_arch_stack_walk(stack_trace_consume_fn consume, void *cookie,
					       struct task_struct *task, struct pt_regs *regs)
{
	jf_call(arch_stack_walk)(consume, cookie, task, regs);
}

/* Is @addr in the kernel image?  This is an inline jf_touches_vmlinux() for one address. */
static __always_inline bool jf_is_in_vmlinux(unsigned long addr)
{
	return addr >= (unsigned long)jf_kernel._stext && addr < (unsigned long)jf_kernel._end;
}

static inline bool jf_accept_frame(void *cookie, unsigned long ip)
{
	return true;
}

/* Does the kernel have livepatch's walk, and does that walk fail for @task? */
static inline bool jf_reliable_walk_fails(struct task_struct *task)
{
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
	return jf_call(arch_stack_walk_reliable)(jf_accept_frame, NULL, task);
#else
	return false;
#endif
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

/*
 * An inline copy of in_sched_functions().  The kernel's version costs two function calls for each
 * frame of a trace.  Saving those calls makes up for the time that jitframe adds to the trace.
 */
static __always_inline bool jf_in_scheduler(unsigned long ip)
{
	const u8 *at = (const u8 *)ip;

	return (at >= jf_kernel.__sched_text_start && at < jf_kernel.__sched_text_end) ||
	       (at >= jf_kernel.__lock_text_start && at < jf_kernel.__lock_text_end);
}

/* Return the lowest address of this CPU's IRQ stack. */
static __always_inline unsigned long jf_irq_stack(void)
{
	return (unsigned long)raw_cpu_read(*(unsigned long * __percpu *)
					   (unsigned long)jf_kernel.irq_stack_ptr);
}

/*
 * Return the lowest address of this CPU's overflow stack, to which the kernel switches in order to
 * report a stack overflow.  Returns 0 if the kernel has no such stack.
 */
static inline unsigned long jf_overflow_stack(void)
{
	unsigned long __percpu *stack = (void __percpu *)(unsigned long)jf_kernel.overflow_stack;

	return stack ? (unsigned long)raw_cpu_ptr(stack) : 0;
}

/*
 * An ftrace handler has redirected the call whose registers ftrace_caller has saved in @regs, by
 * changing regs->pc from @traced.  If the kernel has ftrace_graph_caller, that code runs after all
 * handlers, and takes the traced function's address from regs->pc.  The graph tracer would then
 * miss the call, so report it now.
 */
static inline void jf_tell_graph_tracer(struct pt_regs *regs, unsigned long traced)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	/* The frame record just above @regs has the x29 of the traced function's caller. */
	if (unlikely(jf_kernel.ftrace_graph_caller && current->ret_stack))
		jf_call(prepare_ftrace_return)(traced - MCOUNT_INSN_SIZE,
					       (unsigned long *)&regs->regs[30],
					       *(const unsigned long *)(regs + 1));
#endif
}

/*
 * Is @addr on the shadow call stack of @task, or for the current task on that of this CPU's IRQs?
 */
static inline bool jf_is_on_shadow_stack(const struct task_struct *task, unsigned long addr)
{
#ifdef CONFIG_SHADOW_CALL_STACK
	unsigned long * __percpu *irqs = (void __percpu *)(unsigned long)
					 jf_kernel.irq_shadow_call_stack_ptr;
	const unsigned long own = (unsigned long)task->thread_info.scs_base;
	const unsigned long other = task == current && irqs ?
				    (unsigned long)raw_cpu_read(*irqs) : 0;

	return (own && addr - own < SCS_SIZE) || (other && addr - other < SCS_SIZE);
#else
	return false;
#endif
}

/*
 * Find the entry code for exceptions taken from the kernel: the code that saves the interrupted
 * registers in a pt_regs and calls a handler.  Store its start in *@start, and return its size.
 *
 * __bad_stack does the same job after a stack overflow.  It lies just before the ordinary entry
 * code, so the range is extended to include it.
 */
static inline unsigned long jf_find_entry_code(unsigned long *start)
{
	const u8 *first = jf_kernel.el1h_64_sync, *bad_stack = jf_kernel.__bad_stack;

	if (bad_stack && bad_stack < first && first - bad_stack < SZ_4K)
		first = bad_stack;
	*start = (unsigned long)first;
	return jf_kernel.el0t_64_sync - first;
}

/*
 * Return true if the current perf sample interrupted a KVM guest.  This is a copy of
 * perf_guest_state().  It takes no RCU read lock, because perf's code that calls it holds one.
 */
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

/* The rest of this file is for noticing that a kprobe is being armed. */

/*
 * @function and @data are the arguments of a call of stop_machine_cpuslocked(), through which arm64
 * patches kernel code.  If the call is about to arm or disarm a kprobe, return that kprobe; the
 * calling task then holds kprobe_mutex.  Otherwise return NULL.
 *
 * @data points to a structure that is private to the kernel, whose first member points to the array
 * of addresses to patch.  If that layout ever changes, this function will find no kprobe.  The
 * load-time self-test would notice, and turn off the support for kprobe slots.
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
