// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of the stack walk in unwinder.h, for the two frames on either side of an exception.
 * At the return address into the entry code, we find the exception's pt_regs.  At the interrupted
 * pc, which comes next, we use those registers to add the callers that are in no frame record.
 */
#include "compiled/compiled.h"
#include "unwinder.h"

/*
 * A limit that ends the search of a corrupt, circular chain of frame records.  It is more records
 * than a task's stack and the exception stacks together could hold.
 */
#define MAX_RECORDS	(4 * THREAD_SIZE / sizeof(struct jf_record))

/*
 * How many bytes of the small overflow stack must still be free for us to call jf_missing_frames(),
 * which needs stack space to decode the interrupted code.
 */
#define STACK_FOR_READING	1536

struct jf_entry_code jf_entry_code __ro_after_init;

bool jf_walk_read(const struct jf_walk *walk, unsigned long addr, unsigned long *word)
{
	return jf_read_stack(walk->task, addr, word);
}

/*
 * Return true if an exception saved a pt_regs at @regs.  Unlike in jf_is_exception(), @regs may be
 * any address, so first check that it is on a stack.  Normally the pt_regs ends at the sp that it
 * holds.  After a stack overflow, it is at the top of the overflow stack instead, and its sp points
 * into the stack that overflowed.  Accept that only if enough of the overflow stack is left for us.
 */
static bool is_exception(const struct jf_walk *walk, const struct pt_regs *regs)
{
	const unsigned long end = (unsigned long)(regs + 1);

	if (!jf_is_on_stack(walk->task, (unsigned long)regs, sizeof(*regs)))
		return false;
	if (likely(READ_ONCE_NOCHECK(regs->sp) == end))
		return true;
	return end == jf_overflow_stack() + OVERFLOW_STACK_SIZE &&
	       current_stack_pointer - jf_overflow_stack() >= STACK_FOR_READING;
}

/* The walk's next address will be the pc in @regs: send it to jf_walk_fix(), whatever it is. */
static void expect_pc(struct jf_walk *walk, const struct pt_regs *regs)
{
	walk->regs = regs;
	walk->source = JF_FROM_REGS;
	walk->watched = 0;
	walk->nr_watched = ULONG_MAX;
}

void jf_walk_begin_at(struct jf_walk *walk, const struct pt_regs *regs)
{
	walk->record = regs->regs[29];
	walk->hooks = (typeof(walk->hooks)){ .is_followed = jf_has_graph_hooks(walk->task) };
	expect_pc(walk, jf_is_exception(regs) ? regs : NULL);
}

/*
 * @ip is a return address into the entry code.  Follow the frame records from walk->record to the
 * one that holds @ip.  The record after that one is the stackframe field of the exception's
 * pt_regs.  Returns that pt_regs, or NULL if it can't be found.
 */
static const struct pt_regs *find_regs(const struct jf_walk *walk, unsigned long ip)
{
	unsigned long fp = walk->record, lr, left = MAX_RECORDS;
	const struct jf_record *record;
	const struct pt_regs *regs;

	do {
		if (!left-- || !jf_is_on_stack(walk->task, fp, sizeof(*record)))
			return NULL;
		record = (const void *)fp;
		lr = READ_ONCE_NOCHECK(record->lr);
		fp = READ_ONCE_NOCHECK(record->fp);
	} while (jf_strip_pac(lr) != ip);

	regs = (const void *)(fp - offsetof(struct pt_regs, stackframe));
	return is_exception(walk, regs) ? regs : NULL;
}

/*
 * Store @ip, a return address into the entry code, and prepare for the interrupted pc that follows.
 * If the exception's registers can't be found, add no frames to the rest of this walk.
 */
static bool enter_exception(struct jf_walk *walk, unsigned long ip)
{
	const struct pt_regs *regs = find_regs(walk, ip);
	bool more = walk->store(walk, ip);

	if (walk->nr_watched != ULONG_MAX)
		walk->hooks = (typeof(walk->hooks)){};
	if (!regs) {
		walk->nr_watched = 0;
		return more;
	}
	/*
	 * Note where the frame records continue after the exception.  Older kernels copy the
	 * interrupted x29 into regs->stackframe.  Newer kernels store 0 there, so use the saved
	 * x29.  is_exception() has checked that all of @regs is on a stack.
	 */
	walk->record = READ_ONCE_NOCHECK(*(const unsigned long *)&regs->stackframe) ?:
		       READ_ONCE_NOCHECK(regs->regs[29]);
	expect_pc(walk, regs);
	return more;
}

/* Store the interrupted @pc, and after it the callers that the kernel's walk would miss. */
static bool store_interrupted(struct jf_walk *walk, unsigned long pc)
{
	unsigned long frames[JF_MAX_MISSING] JF_NOT_CLEARED;
	unsigned int count = 0, i;
	bool more = walk->store(walk, pc);

	if (more && walk->regs && jf_has(walk->feature))
		count = jf_missing_frames(walk->task, pc, walk->regs, frames);
	walk->source = JF_INSERTED;
	for (i = 0; i < count && more; i++)
		more = jf_store_return(walk, frames[i]);
	return more;
}

/* Handle the interrupted @pc, and prepare for the frame records that follow it. */
static bool leave_exception(struct jf_walk *walk, unsigned long pc)
{
	const unsigned long real_pc = walk->regs ? READ_ONCE_NOCHECK(walk->regs->pc) : pc;
	bool more;

	if (likely(!jf_may_be_return_code(real_pc)) || !jf_leave_return_code(walk, pc, &more))
		more = store_interrupted(walk, pc);

	walk->source = JF_FROM_RECORD;
	if (likely(!walk->hooks.is_followed)) {
		walk->watched = jf_entry_code.start;
		walk->nr_watched = jf_entry_code.size;
	}
	return more;
}

/*
 * Handle @ip, which is a return address into the entry code, or the interrupted pc that follows
 * such an address, or the first address of a task that has graph hooks.  Returns false to end the
 * walk.
 */
bool jf_walk_fix(struct jf_walk *walk, unsigned long ip)
{
	bool more;

	if (walk->source == JF_FROM_REGS)
		return leave_exception(walk, ip);
	if (walk->source != JF_FROM_START)
		return enter_exception(walk, ip);
	more = walk->store(walk, ip);
	walk->source = JF_FROM_RECORD;
	return more;
}
