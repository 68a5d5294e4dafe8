// SPDX-License-Identifier: GPL-2.0
/*
 * The replacements for stack_trace_save*() and perf_callchain_kernel().  Any context.
 *
 * While somebody has a kprobe inside one of the kernel's functions, or traces a function that it
 * calls, the replacement first runs the kernel's function, and then overwrites the result.
 */
#include "compat/ftrace.h"
#include "compiled/compiled.h"
#include "unwinder.h"
#include "watch/watch.h"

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
					 struct pt_regs *regs, bool with_scheduler,
					 enum jf_feature feature)
{
	struct trace trace;

	if (!size)
		return 0;
	trace.walk.store = with_scheduler ? store : store_unless_scheduling;
	trace.walk.feature = feature;
	trace.next = entries;
	trace.end = entries + size;
	trace.skip = skip;
	jf_walk(&trace.walk, with_scheduler ? consume : consume_unless_scheduling, task, regs);
	return trace.next - entries;
}

/* The first frame is our own. */
unsigned int jf_stack_trace_save(unsigned long *entries, unsigned int size, unsigned int skip)
{
	if (jf_must_run_original(JF_TRACES))
		jf_original(UNWINDER)(entries, size, skip + 1);
	return save(entries, size, skip + 1, current, NULL, true, JF_TRACES);
}

unsigned int jf_stack_trace_save_regs(struct pt_regs *regs, unsigned long *entries,
				      unsigned int size, unsigned int skip)
{
	if (jf_must_run_original(JF_TRACES))
		jf_original(TRACE_REGS)(regs, entries, size, skip);
	return save(entries, size, skip, current, regs, true, JF_TRACES);
}

unsigned int jf_stack_trace_save_tsk(struct task_struct *task, unsigned long *entries,
				     unsigned int size, unsigned int skip)
{
	unsigned int length;

	if (jf_must_run_original(JF_TRACES))
		jf_original(TRACE_TASK)(task, entries, size, skip + (task == current));
	if (!try_get_task_stack(task))
		return 0;
	length = save(entries, size, skip + (task == current), task, NULL, false, JF_TRACES);
	jf_put_task_stack(task);
	return length;
}

/*
 * As save(), for the registers of a sample.  What the chain lacks there is stored first, so that
 * the walk has nothing to mend unless it comes to another exception.
 */
static __always_inline unsigned int save_sample(unsigned long *entries, unsigned int size,
						struct pt_regs *regs)
{
	const unsigned int count = jf_missing_frames(current, regs->pc, regs, entries + 1);
	struct trace trace JF_NOT_CLEARED;

	entries[0] = regs->pc;
	trace.skip = !!count;
	trace.next = entries + trace.skip + count;
	trace.end = entries + size;
	trace.walk.store = store;
	trace.walk.feature = JF_CALLCHAINS;
	trace.walk.task = current;
	jf_walk_begin_in_chain(&trace.walk, regs->regs[29]);
	jf_arch_stack_walk(consume, &trace.walk, current, regs);
	return trace.next - entries;
}

static noinline unsigned int save_callchain(unsigned long *entries, unsigned int size,
					    struct pt_regs *regs)
{
	return save(entries, size, 0, current, regs, true, JF_CALLCHAINS);
}

/* Run the kernel's function, and take back what it has added to the call chain. */
static noinline void run_original_callchain(const struct perf_callchain_entry_ctx *entry,
					    struct pt_regs *regs)
{
	struct perf_callchain_entry_ctx copy = *entry;
	const u64 length = entry->entry->nr;

	jf_original(CALLCHAIN)(&copy, regs);
	entry->entry->nr = length;
}

/* It stores as perf_callchain_store() would, but counts only once. */
void jf_perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	unsigned long *entries = (unsigned long *)entry->entry->ip + entry->entry->nr;
	unsigned int length = entry->max_stack - entry->nr;

	if (jf_must_run_original(JF_CALLCHAINS))
		run_original_callchain(entry, regs);
	/* The registers would be the hypervisor's, and the kernel gives no chain for a guest. */
	if (jf_perf_interrupted_a_guest() || entry->contexts_maxed || entry->nr >= entry->max_stack)
		return;
	if (likely(regs && jf_is_exception(regs) && length > 1 + JF_MAX_MISSING &&
		   regs->pc - jf_entry_code.start >= jf_entry_code.size &&
		   jf_has(JF_CALLCHAINS)))
		length = save_sample(entries, length, regs);
	else
		length = save_callchain(entries, length, regs);
	entry->entry->nr += length;
	entry->nr += length;
}
