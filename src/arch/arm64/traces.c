// SPDX-License-Identifier: GPL-2.0
/*
 * The replacements for stack_trace_save*() and perf_callchain_kernel(), to which attach.c redirects
 * those functions.  They give the kernel's result, plus the callers that the kernel misses where an
 * exception interrupted code that had no frame record.  They work in any context.
 *
 * Somebody may have a kprobe inside one of the kernel's functions, or trace a function that it
 * calls.  So that they don't lose events, the replacement then runs the kernel's function first,
 * and overwrites its result.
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

/*
 * Walk @task's stack, from @regs if not NULL.  Skip @skip frames, store up to @size addresses in
 * @entries, and return how many.  Frames in the scheduler are left out unless @with_scheduler.
 * Missing callers are added only while @feature is on.
 */
static __always_inline unsigned int save(unsigned long *entries, unsigned int size,
					 unsigned int skip, struct task_struct *task,
					 struct pt_regs *regs, bool with_scheduler,
					 enum jf_feature feature)
{
	struct trace trace JF_NOT_CLEARED;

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

/*
 * Like save() for the current task, but start the walk at the return address in @record, which is
 * jf_stack_trace_save()'s own frame record.  The kernel's unwinder then has one frame less to step
 * through.  On a kernel without gates, this saving offsets much of the cost of the ftrace handler.
 *
 * The unwinder reads only pc and x29 from the registers at which it starts, and may not undo a
 * return hook in that pc.  So the task must have no graph hooks, and the address in @record must
 * not be a kretprobe's hook.  This function doesn't leave out false frames.  @size must not be 0.
 */
static __always_inline unsigned int save_from_record(unsigned long *entries, unsigned int size,
						     unsigned int skip,
						     const struct jf_record *record)
{
	struct pt_regs start JF_NOT_CLEARED;
	struct trace trace JF_NOT_CLEARED;

	start.pc = jf_strip_pac(record->lr);
	start.regs[29] = record->fp;
	trace.skip = skip;
	trace.next = entries;
	trace.end = entries + size;
	trace.walk.store = store;
	trace.walk.feature = JF_TRACES;
	trace.walk.task = current;
	jf_walk_begin_in_chain(&trace.walk, record->fp);
	jf_arch_stack_walk(consume, &trace.walk, current, &start);
	return trace.next - entries;
}

unsigned int jf_stack_trace_save(unsigned long *entries, unsigned int size, unsigned int skip)
{
	const struct jf_record *const record = __builtin_frame_address(0);

	if (jf_must_run_original(JF_TRACES))
		jf_original(UNWINDER)(entries, size, skip + 1);
	if (JF_ONE_FTRACE_OPS && size && !jf_has_graph_hooks(current) &&
	    !jf_is_kretprobe_hook(jf_strip_pac(record->lr)) && !READ_ONCE(jf_has_false_frames))
		return save_from_record(entries, size, skip, record);
	/* This walk starts in this function, so skip one more frame than the caller asked for. */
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
 * A faster save() for a perf sample, whose @regs were saved by an exception.  Store the pc and its
 * missing callers before the walk starts, so that the walk can stay on its fast path unless it
 * meets another exception.  The walk reports the pc again: skip that if callers were stored after
 * the pc, and otherwise let it overwrite entries[0].  @size must exceed 1 + JF_MAX_MISSING.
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

/*
 * Run the kernel's perf_callchain_kernel() only so that its tracers get their events, and discard
 * the entries that it adds to the call chain.
 */
static noinline void run_original_callchain(const struct perf_callchain_entry_ctx *entry,
					    struct pt_regs *regs)
{
	struct perf_callchain_entry_ctx copy = *entry;
	const u64 length = entry->entry->nr;

	jf_original(CALLCHAIN)(&copy, regs);
	entry->entry->nr = length;
}

/*
 * The replacement for perf_callchain_kernel().  It has the effect of calling perf_callchain_store()
 * for each frame, but writes the addresses directly, and updates the two counts once at the end.
 */
void jf_perf_callchain_kernel(struct perf_callchain_entry_ctx *entry, struct pt_regs *regs)
{
	unsigned long *entries = (unsigned long *)entry->entry->ip + entry->entry->nr;
	unsigned int length = entry->max_stack - entry->nr;

	if (jf_must_run_original(JF_CALLCHAINS))
		run_original_callchain(entry, regs);
	/*
	 * Like the kernel, give no chain if the sample interrupted a KVM guest, since @regs are
	 * then the host's, or if the chain is already full.
	 */
	if (jf_perf_interrupted_a_guest() || entry->contexts_maxed || entry->nr >= entry->max_stack)
		return;
	if (likely(regs && jf_is_exception(regs) && length > 1 + JF_MAX_MISSING &&
		   regs->pc - jf_entry_code.start >= jf_entry_code.size &&
		   jf_has(JF_CALLCHAINS) && !jf_has_graph_hooks(current) &&
		   !jf_may_be_return_code(regs->pc) && !READ_ONCE(jf_has_false_frames)))
		length = save_sample(entries, length, regs);
	else
		length = save_callchain(entries, length, regs);
	entry->entry->nr += length;
	entry->nr += length;
}
