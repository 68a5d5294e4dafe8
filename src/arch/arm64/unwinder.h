/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's own walk, with the frames added that it lacks at exceptions.
 *
 * arch_stack_walk() tells only of addresses.  Those that return into the entry code show that an
 * exception comes next.  Only then do we follow the records ourselves, to find its registers.
 */
#ifndef _JF_ARCH_ARM64_UNWINDER_H
#define _JF_ARCH_ARM64_UNWINDER_H

#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include "base/features.h"
#include "stacks.h"

/* Where a frame is from. */
enum jf_source {
	JF_FROM_RECORD,
	JF_FROM_REGS,	/* it is the pc there */
	JF_INSERTED,
};

struct jf_walk;

/* It is given each frame, and returns false to end the walk. */
typedef bool (*jf_store_t)(struct jf_walk *walk, unsigned long ip);

struct jf_walk {
	unsigned long watched, nr_watched;	/* the addresses that need jf_walk_fix() */
	jf_store_t store;
	struct task_struct *task;
	unsigned long record;		/* the first after the start, or after the last exception */
	const struct pt_regs *regs;	/* of that exception, if it saved them all */
	enum jf_feature feature;	/* while that is off, nothing is added */
	enum jf_source source;		/* of the frame that is being stored */
};

/* Where the entry code lies.  A return address in there means that an exception comes next. */
extern struct jf_entry_code {
	unsigned long start, size;
} jf_entry_code;

bool jf_walk_fix(struct jf_walk *walk, unsigned long ip);
void jf_walk_begin_at(struct jf_walk *walk, const struct pt_regs *regs);

/* The body of a function for jf_walk().  Most frames cost a comparison more than @store. */
static __always_inline bool jf_walk_consume(void *cookie, unsigned long ip, jf_store_t store)
{
	struct jf_walk *walk = cookie;

	if (unlikely(ip - walk->watched < walk->nr_watched))
		return jf_walk_fix(walk, ip);
	return store(walk, ip);
}

/* The next frame is no exception's pc.  @record is where the chain goes on. */
static __always_inline void jf_walk_begin_in_chain(struct jf_walk *walk, unsigned long record)
{
	walk->watched = jf_entry_code.start;
	walk->nr_watched = jf_entry_code.size;
	walk->source = JF_FROM_RECORD;
	walk->record = record;
}

/* Tracers fill in a few fields of a pt_regs.  Only an exception's lies just below its own sp. */
static __always_inline bool jf_is_exception(const struct pt_regs *regs)
{
	return regs->sp == (unsigned long)(regs + 1);
}

/* As arch_stack_walk().  @walk has its store and its feature. */
static __always_inline void jf_walk(struct jf_walk *walk, stack_trace_consume_fn consume,
				    struct task_struct *task, struct pt_regs *regs)
{
	walk->task = task;
	if (regs)
		jf_walk_begin_at(walk, regs);
	else if (task == current)
		jf_walk_begin_in_chain(walk, (unsigned long)__builtin_frame_address(0));
	else
		jf_walk_begin_in_chain(walk, thread_saved_fp(task));
	jf_arch_stack_walk(consume, walk, task, regs);
}

bool jf_walk_read(const struct jf_walk *walk, unsigned long addr, unsigned long *word);

/* dump.c */
void jf_dumps_watch(void);

/* Each of these stands in for the kernel's function of that name, and is entered as that is. */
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

#endif /* _JF_ARCH_ARM64_UNWINDER_H */
