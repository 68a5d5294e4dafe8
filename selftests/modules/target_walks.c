// SPDX-License-Identifier: GPL-2.0
/*
 * The commands of jf_target.ko that walk the stack from made-up registers, or that trap in a leaf
 * function.
 */
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>

#include "corrupt.h"
#include "lookup.h"
#include "target_walks.h"

IMPORT(perf_callchain_kernel);

static int save_callchain(struct pt_regs *regs, unsigned long *trace)
{
	struct perf_callchain_entry_ctx context = { .max_stack = JFT_MAX_TRACE };
	int length;

	context.entry = kzalloc(struct_size(context.entry, ip, JFT_MAX_TRACE), GFP_KERNEL);
	if (!context.entry)
		return -ENOMEM;
	rcu_read_lock();
	CALL(perf_callchain_kernel)(&context, regs);
	rcu_read_unlock();
	length = context.entry->nr;
	memcpy(trace, context.entry->ip, length * sizeof(*trace));
	kfree(context.entry);
	return length;
}

/*
 * Walk from registers that point to the edge of mapped memory, to check that the unwinder doesn't
 * read past it.  Such registers do occur: an NMI at the entry of a system call sees values that
 * user space has chosen.
 */
static int walk_off_the_stack(struct pt_regs *regs, unsigned long *trace)
{
	const unsigned long stack_end = (unsigned long)task_stack_page(current) + THREAD_SIZE;
	void *buffer = vzalloc(PAGE_SIZE);
	int length;

	if (!buffer)
		return -ENOMEM;
	/* An unmapped page follows both the buffer and the stack, so a read there would fault. */
	point_registers_at(regs, (unsigned long)buffer + PAGE_SIZE);
	jft_save_trace_from(regs, trace, JFT_MAX_TRACE);
	point_registers_at(regs, stack_end);
	length = jft_save_trace_from(regs, trace, JFT_MAX_TRACE);
	vfree(buffer);
	return length;
}

/*
 * Walk the stack as if this function's caller had just called @code, and an interrupt had arrived
 * at its first instruction.  @how is the command, which selects the kind of walk.  Returns the
 * number of frames stored in @trace, or a negative errno.
 */
noinline int jft_walk(const char *how, unsigned long code, unsigned long *trace)
{
	struct pt_regs regs = {};

	if (!static_call_query(jft_perf_callchain_kernel) && !BIND(perf_callchain_kernel))
		return -ENOENT;
	pretend_entry(&regs, code, __builtin_frame_address(0), _RET_IP_);
	if (!strcmp(how, "trace-from"))
		return jft_save_trace_from(&regs, trace, JFT_MAX_TRACE);
	if (!strcmp(how, "callchain-from"))
		return save_callchain(&regs, trace);
	if (!strcmp(how, "dump-from"))
		return jft_dump_from(&regs);
	if (!strcmp(how, "off-the-stack"))
		return walk_off_the_stack(&regs, trace);
	return -EINVAL;
}

/*
 * jft_warning_leaf() and jft_fatal_leaf() call nothing and need no stack, so the compiler gives
 * them no frame.
 */
static noinline __noclone int jft_warning_leaf(int value)
{
	return WARN_ON(value) ? 0 : -EINVAL;
}

static noinline __noclone int jft_fatal_leaf(int value)
{
	BUG_ON(value);
	return -EINVAL;
}

noinline int jft_trap_in_leaf(bool fatal)
{
	int value = 1, result;

	OPTIMIZER_HIDE_VAR(value);
	result = fatal ? jft_fatal_leaf(value) : jft_warning_leaf(value);
	barrier();
	return result;
}
