/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wrapper around arch_stack_walk() that adds the callers which the kernel misses at exceptions:
 * if the interrupted code had no frame record, its return address is only in a register.
 *
 * arch_stack_walk() gives its callback only addresses, and no registers.  But a return address in
 * the exception entry code shows that the next address will be an interrupted pc.  Only then do we
 * follow the frame records ourselves, in walk.c, to find that exception's pt_regs.
 */
#ifndef _JF_ARCH_ARM64_UNWINDER_H
#define _JF_ARCH_ARM64_UNWINDER_H

#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include "base/features.h"
#include "compat/return_hooks.h"
#include "hook/return_code.h"
#include "stacks.h"
#include "step.h"

/* Where the address of a frame in the trace came from. */
enum jf_source {
	JF_FROM_RECORD,	/* the return address in a frame record */
	JF_FROM_REGS,	/* the pc in a pt_regs */
	JF_FROM_START,	/* the task's own pc, with which a walk without registers starts */
	JF_CORRECTED,	/* a frame record's return hook, which the kernel didn't undo rightly */
	JF_INSERTED,	/* added by jitframe: the kernel's walk lacks it */
};

struct jf_walk;

/* A walk's callback.  It is given each frame's address, and returns false to end the walk. */
typedef bool (*jf_store_t)(struct jf_walk *walk, unsigned long ip);

struct jf_walk {
	/*
	 * An address from watched up to watched + nr_watched gets special handling, and any other
	 * goes straight to store.  The range is normally the entry code.  It covers all addresses
	 * when the next one will be an interrupted pc or when hooks.is_followed is set, and none
	 * once we have lost track of the records.
	 */
	unsigned long watched, nr_watched;
	jf_store_t store;
	struct task_struct *task;
	/*
	 * The first frame record after the walk's start, or after the last exception that it
	 * passed.  If hooks.is_followed is set, it is the next record that the kernel will read.
	 */
	unsigned long record;
	/* That exception's registers; NULL if the walk began from a tracer's partial pt_regs. */
	const struct pt_regs *regs;
	enum jf_feature feature;	/* no frames are added while this feature is off */
	enum jf_source source;		/* where the address now passed to store came from */
	/* For return_hooks.c.  Valid only if nr_watched has covered all addresses at some time. */
	struct {
		unsigned long pending;	/* the address at which return_to_handler will continue */
		bool is_followed;	/* every address goes to jf_follow_record() */
		bool is_pushing;	/* the task's newest graph hook may be half written */
		bool gave_up;		/* a return hook could not be undone */
	} hooks;
	/* For false_frames.c.  Valid only after jf_filter_false_frames(). */
	struct {
		jf_store_t store;	/* the callback that gets the true frames */
		unsigned int records;	/* counts frame records down to the false one */
		bool dropped;		/* a false frame has been left out */
	} false_frames;
};

/*
 * The address range of the entry code for exceptions taken from the kernel.  In a trace, a return
 * address in this range is followed by the pc that the exception interrupted.
 */
extern struct jf_entry_code {
	unsigned long start, size;
} jf_entry_code;

bool jf_walk_fix(struct jf_walk *walk, unsigned long ip);
bool jf_follow_record(struct jf_walk *walk, unsigned long ip);
void jf_walk_begin_at(struct jf_walk *walk, const struct pt_regs *regs);

/* false_frames.c */
stack_trace_consume_fn jf_filter_false_frames(struct jf_walk *walk);
void jf_drop_false_register(unsigned long pc, struct jitframe_row *row);

/*
 * The fast path of jf_follow_record().  If @ip is in the frame record at walk->record, and is
 * neither a graph hook nor an address in the code for return hooks, advance to the next record and
 * return true.
 */
static __always_inline bool jf_pass_plain_record(struct jf_walk *walk, unsigned long ip)
{
	const struct jf_record *record = (const void *)walk->record;

	if (!jf_is_on_stack(walk->task, walk->record, sizeof(*record)) ||
	    jf_strip_pac(READ_ONCE_NOCHECK(record->lr)) != ip || jf_is_graph_hook(ip) ||
	    jf_may_be_return_code(ip))
		return false;
	walk->record = READ_ONCE_NOCHECK(record->fp);
	return true;
}

/*
 * The body of every @consume callback that is passed to jf_walk().  @store must be the same
 * function as walk->store.  It is passed as a constant so that it is inlined, and an ordinary frame
 * then costs only one comparison more than @store itself.
 */
static __always_inline bool jf_walk_consume(void *cookie, unsigned long ip, jf_store_t store)
{
	struct jf_walk *walk = cookie;

	if (likely(ip - walk->watched >= walk->nr_watched))
		return store(walk, ip);
	if (walk->source != JF_FROM_RECORD || ip - jf_entry_code.start < jf_entry_code.size)
		return jf_walk_fix(walk, ip);
	return jf_pass_plain_record(walk, ip) ? store(walk, ip) : jf_follow_record(walk, ip);
}

/*
 * Set up @walk for a first address that is an ordinary frame, and not an interrupted pc.  @record
 * is the frame record from which to search for the next exception.
 */
static __always_inline void jf_walk_begin_in_chain(struct jf_walk *walk, unsigned long record)
{
	walk->watched = jf_entry_code.start;
	walk->nr_watched = jf_entry_code.size;
	walk->source = JF_FROM_RECORD;
	walk->record = record;
}

/* Like jf_walk_begin_in_chain(), for a task that has graph hooks. */
static __always_inline void jf_walk_begin_hooked(struct jf_walk *walk, unsigned long record)
{
	walk->watched = 0;
	walk->nr_watched = ULONG_MAX;
	walk->source = JF_FROM_START;
	walk->record = record;
	walk->hooks = (typeof(walk->hooks)){ .is_followed = true };
}

/*
 * Return true if an exception saved @regs, so that all its registers are valid.  Tracepoints and
 * ftrace pass a pt_regs in which only a few fields are filled in.  The entry code pushes its
 * pt_regs directly below the interrupted sp, and that is how we tell the two apart.
 */
static __always_inline bool jf_is_exception(const struct pt_regs *regs)
{
	return regs->sp == (unsigned long)(regs + 1);
}

/*
 * Walk @task's stack like arch_stack_walk(), from @regs if not NULL, and add the missing frames.
 * The caller has set @walk->store and @walk->feature, and @consume must call jf_walk_consume().
 */
static __always_inline void jf_walk(struct jf_walk *walk, stack_trace_consume_fn consume,
				    struct task_struct *task, struct pt_regs *regs)
{
	const unsigned long record = task == current ? (unsigned long)__builtin_frame_address(0) :
						       thread_saved_fp(task);

	walk->task = task;
	if (regs)
		jf_walk_begin_at(walk, regs);
	else if (unlikely(jf_has_graph_hooks(task)))
		jf_walk_begin_hooked(walk, record);
	else
		jf_walk_begin_in_chain(walk, record);
	if (unlikely(READ_ONCE(jf_has_false_frames)))
		consume = jf_filter_false_frames(walk);
	jf_arch_stack_walk(consume, walk, task, regs);
}

bool jf_walk_read(const struct jf_walk *walk, unsigned long addr, unsigned long *word);

/* return_hooks.c */
bool jf_insert_continuation(struct jf_walk *walk, unsigned long ip);
bool jf_leave_return_code(struct jf_walk *walk, unsigned long pc, bool *more);

/* Store the return address @ip.  If it is in return_to_handler, store the real caller after it. */
static __always_inline bool jf_store_return(struct jf_walk *walk, unsigned long ip)
{
	return walk->store(walk, ip) &&
	       (likely(!jf_may_be_return_code(ip)) || jf_insert_continuation(walk, ip));
}

/* reliable.c */
void jf_reliable_watch(void);

/* dump.c */
void jf_dumps_watch(void);

/*
 * In traces.c.  Each replaces the kernel function that has the same name without "jf_", and is
 * entered with that function's arguments and return address.
 */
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
