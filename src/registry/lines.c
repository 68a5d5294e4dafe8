// SPDX-License-Identifier: GPL-2.0
/*
 * The source lines of the most recently unloaded BPF programs.  The kernel frees a program's line
 * info with the program, so providers/bpf_lines.c makes a copy and stores it here.  An address in
 * an old sample can then still be resolved to a file and line.  When the copies take more memory
 * than the lines= parameter allows, the oldest are dropped.
 */
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>

#include "base/memory.h"
#include "registry/lines.h"

#define MAX_KIB	SZ_1M

static unsigned int limit_kib = 2048;
module_param_named(lines, limit_kib, uint, 0444);
MODULE_PARM_DESC(lines, "KiB of memory for the source lines of freed BPF programs (2048)");

static DEFINE_RAW_SPINLOCK(lock);
LIST_HEAD(jf_kept_lines);		/* oldest first */
/* Where jf_lines_get() resumes its search; NULL for the start. */
static struct jf_lines *last_read;
static unsigned long bytes;
static u64 next_number;

static unsigned long limit(void)
{
	return (unsigned long)limit_kib * SZ_1K;
}

int jf_lines_init(void)
{
	if (limit_kib <= MAX_KIB)
		return 0;
	pr_err("the lines= parameter is too large; give at most %u (KiB)\n", MAX_KIB);
	return -EINVAL;
}

bool jf_lines_may_fit(u32 count)
{
	return count < limit() / sizeof(struct jf_line);
}

/*
 * Allocate room for @count lines of the program @id, and for @files_size bytes of file names.  The
 * caller gets the only reference.  Doesn't wait for memory.  Returns NULL if there is none, or if
 * this program alone would exceed the lines= limit or KMALLOC_MAX_SIZE.
 */
struct jf_lines *jf_lines_new(u32 id, u32 count, size_t files_size)
{
	struct jf_lines *lines;
	size_t size = kmalloc_size_roundup(struct_size(lines, lines, count) + files_size);

	if (size > limit() || size > KMALLOC_MAX_SIZE)
		return NULL;
	lines = jf_alloc(size, GFP_NOWAIT);
	if (lines)
		*lines = (struct jf_lines){
			.id = id,
			.count = count,
			.bytes = size,
			.refs = REFCOUNT_INIT(1),
		};
	return lines;
}

void jf_lines_put(struct jf_lines *lines)
{
	if (refcount_dec_and_test(&lines->refs))
		kfree(lines);
}

/*
 * Drop the oldest programs' lines until the rest take at most @most bytes.  The lock is released
 * for each program, because on PREEMPT_RT kfree() can't be called under a raw spinlock.
 */
static void shrink_to(unsigned long most)
{
	while (READ_ONCE(bytes) > most) {
		struct jf_lines *oldest = NULL;
		unsigned long flags;

		raw_spin_lock_irqsave(&lock, flags);
		if (bytes > most) {
			oldest = list_first_entry(&jf_kept_lines, struct jf_lines, node);
			list_del(&oldest->node);
			WRITE_ONCE(bytes, bytes - oldest->bytes);
			if (last_read == oldest)
				last_read = NULL;
		}
		raw_spin_unlock_irqrestore(&lock, flags);
		if (oldest)
			jf_lines_put(oldest);
	}
}

/* Append @lines to jf_kept_lines.  The list takes over the caller's reference. */
void jf_lines_add(struct jf_lines *lines)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	lines->number = next_number++;
	list_add_tail(&lines->node, &jf_kept_lines);
	WRITE_ONCE(bytes, bytes + lines->bytes);
	raw_spin_unlock_irqrestore(&lock, flags);
	shrink_to(limit());
}

/*
 * Return the lines of the oldest program whose sequence number is at least @number, or NULL if
 * there is none.  The caller must drop the reference with jf_lines_put().
 */
struct jf_lines *jf_lines_get(u64 number)
{
	struct jf_lines *each, *found = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&lock, flags);
	each = last_read;
	if (!each || each->number > number)
		each = list_first_entry(&jf_kept_lines, struct jf_lines, node);
	list_for_each_entry_from(each, &jf_kept_lines, node) {
		if (each->number >= number) {
			found = each;
			last_read = found;
			refcount_inc(&found->refs);
			break;
		}
	}
	raw_spin_unlock_irqrestore(&lock, flags);
	return found;
}

unsigned long jf_lines_bytes(void)
{
	return READ_ONCE(bytes);
}

/* Free all the lines.  Call this after jf_sites_stop(), when no ftrace handler can add more. */
void jf_lines_exit(void)
{
	shrink_to(0);
}
