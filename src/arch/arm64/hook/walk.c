// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>
#include <asm/stacktrace.h>

#include "hook/missing.h"
#include "hook/walk.h"

/* More records than a task's stack and those of all the exceptions could hold. */
#define MAX_RECORDS	(4 * THREAD_SIZE / sizeof(struct jf_record))

/*
 * We read only what the kernel's walk has, and so has found to be on a stack.  But another task may
 * be running, and have changed its records since.
 */
static __always_inline bool read_word(const struct jf_walk *walk, unsigned long addr,
				      unsigned long *word)
{
	if (addr % sizeof(*word) || !is_ttbr1_addr(addr) ||
	    (walk->task != current && !on_task_stack(walk->task, addr, sizeof(*word))))
		return false;
	__get_kernel_nofault(word, addr, unsigned long, unmapped);
	return true;
unmapped:
	return false;
}

bool jf_walk_read(const struct jf_walk *walk, unsigned long addr, unsigned long *word)
{
	return read_word(walk, addr, word);
}

/* As jf_is_exception(), for registers that may not be there at all. */
static bool is_exception(const struct jf_walk *walk, const struct pt_regs *regs)
{
	unsigned long word;

	return jf_walk_read(walk, (unsigned long)regs, &word) &&
	       jf_walk_read(walk, (unsigned long)&regs->sp, &word) &&
	       word == (unsigned long)(regs + 1);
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
	const struct pt_regs *regs;

	do {
		if (!left-- || !read_word(walk, fp + offsetof(struct jf_record, lr), &lr) ||
		    !read_word(walk, fp, &fp))
			return NULL;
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
	walk->watched = jf_entry_code_start();
	walk->nr_watched = jf_entry_code_size();
	return more;
}

/* @ip is one of the two frames on either side of an exception. */
bool jf_walk_mend(struct jf_walk *walk, unsigned long ip)
{
	return walk->source == JF_FROM_REGS ? leave_exception(walk, ip) : enter_exception(walk, ip);
}
