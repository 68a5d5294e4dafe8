// SPDX-License-Identifier: GPL-2.0
#include "unwinder.h"

/* More records than a task's stack and those of all the exceptions could hold. */
#define MAX_RECORDS	(4 * THREAD_SIZE / sizeof(struct jf_record))

/* How much of the overflow stack must be free for jf_missing_frames(), which reads ahead. */
#define STACK_FOR_READING	1536

struct jf_entry_code jf_entry_code __ro_after_init;

bool jf_walk_read(const struct jf_walk *walk, unsigned long addr, unsigned long *word)
{
	return jf_read_stack(walk->task, addr, word);
}

/*
 * As jf_is_exception(), for registers that may not be there at all.  After a stack overflow, the
 * registers are at the top of the overflow stack instead, and sp is that of the full stack.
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
	expect_pc(walk, jf_is_exception(regs) ? regs : NULL);
}

/* The record after the one that returns to @ip, in the entry code, is part of a pt_regs. */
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
	} while (ptrauth_strip_kernel_insn_pac(lr) != ip);

	regs = (const void *)(fp - offsetof(struct pt_regs, stackframe));
	return is_exception(walk, regs) ? regs : NULL;
}

static bool enter_exception(struct jf_walk *walk, unsigned long ip)
{
	const struct pt_regs *regs = find_regs(walk, ip);
	bool more = walk->store(walk, ip);

	/* Newer kernels leave that record empty, and go on from the saved x29. */
	if (regs && jf_walk_read(walk, (unsigned long)&regs->stackframe, &walk->record) &&
	    (walk->record || jf_walk_read(walk, (unsigned long)&regs->regs[29], &walk->record)))
		expect_pc(walk, regs);
	else
		walk->nr_watched = 0;
	return more;
}

static bool leave_exception(struct jf_walk *walk, unsigned long pc)
{
	unsigned long frames[JF_MAX_MISSING];
	unsigned int count = 0, i;
	bool more = walk->store(walk, pc);

	if (more && walk->regs && jf_has(walk->feature))
		count = jf_missing_frames(walk->task, pc, walk->regs, frames);
	walk->source = JF_INSERTED;
	for (i = 0; i < count && more; i++)
		more = walk->store(walk, frames[i]);

	walk->source = JF_FROM_RECORD;
	walk->watched = jf_entry_code.start;
	walk->nr_watched = jf_entry_code.size;
	return more;
}

/* @ip is one of the two frames on either side of an exception. */
bool jf_walk_fix(struct jf_walk *walk, unsigned long ip)
{
	return walk->source == JF_FROM_REGS ? leave_exception(walk, ip) : enter_exception(walk, ip);
}
