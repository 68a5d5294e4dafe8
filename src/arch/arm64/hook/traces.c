// SPDX-License-Identifier: GPL-2.0
/* Stack traces and perf's call chains, by the mended walk.  Any context. */
#include "hook/traces.h"
#include "hook/walk.h"

struct trace {
	struct jf_walk walk;
	unsigned long *next, *end;
	unsigned int skip;
};

static bool store(struct jf_walk *walk, unsigned long ip)
{
	struct trace *trace = container_of(walk, struct trace, walk);

	if (trace->skip) {
		trace->skip--;
		return true;
	}
	*trace->next++ = ip;
	return trace->next != trace->end;
}

static bool consume(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, store);
}

static bool store_unless_scheduling(struct jf_walk *walk, unsigned long ip)
{
	return jf_in_scheduler(ip) || store(walk, ip);
}

static bool consume_unless_scheduling(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, store_unless_scheduling);
}

static __always_inline unsigned int save(unsigned long *entries, unsigned int size,
					 unsigned int skip, struct task_struct *task,
					 struct pt_regs *regs, bool with_scheduler)
{
	struct trace trace;

	if (!size)
		return 0;
	trace.walk.store = with_scheduler ? store : store_unless_scheduling;
	trace.walk.feature = JF_TRACES;
	trace.next = entries;
	trace.end = entries + size;
	trace.skip = skip;
	jf_walk(&trace.walk, with_scheduler ? consume : consume_unless_scheduling, task, regs);
	return trace.next - entries;
}

/* The first frame is our own. */
unsigned int jf_stack_trace_save(unsigned long *entries, unsigned int size, unsigned int skip)
{
	return save(entries, size, skip + 1, current, NULL, true);
}

unsigned int jf_stack_trace_save_regs(struct pt_regs *regs, unsigned long *entries,
				      unsigned int size, unsigned int skip)
{
	return save(entries, size, skip, current, regs, true);
}

unsigned int jf_stack_trace_save_tsk(struct task_struct *task, unsigned long *entries,
				     unsigned int size, unsigned int skip)
{
	unsigned int length;

	if (!try_get_task_stack(task))
		return 0;
	length = save(entries, size, skip + (task == current), task, NULL, false);
	jf_put_task_stack(task);
	return length;
}

struct callchain {
	struct jf_walk walk;
	struct perf_callchain_entry_ctx *entry;
};

static bool store_in_callchain(struct jf_walk *walk, unsigned long ip)
{
	return !perf_callchain_store(container_of(walk, struct callchain, walk)->entry, ip);
}

static bool consume_for_perf(void *cookie, unsigned long ip)
{
	return jf_walk_consume(cookie, ip, store_in_callchain);
}

void jf_perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	struct callchain chain;

	/* The registers would be the hypervisor's, and the kernel gives no chain for a guest. */
	if (jf_perf_interrupted_a_guest())
		return;
	chain.walk.store = store_in_callchain;
	chain.walk.feature = JF_CALLCHAINS;
	chain.entry = entry;
	jf_walk(&chain.walk, consume_for_perf, current, regs);
}
