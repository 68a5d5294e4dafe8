// SPDX-License-Identifier: GPL-2.0
/*
 * Derive the rows (the unwind table) of live generated code with the analyser in src/layout.  That
 * is done during the registration if it is cheap and safe there, and otherwise later, by worker.c.
 * The analyser always reads a private copy of the code, so the kernel can't patch an instruction
 * while it is being analysed.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <arch/registry.h>

#include "api/api.h"
#include "base/memory.h"
#include "compat/bpf.h"
#include "layout/layout.h"
#include "registry/registry.h"

/* Code up to this size is copied with interrupts off, and may be analysed in atomic context. */
#define SMALL_CODE	SZ_8K
/* The largest code that derive_tiny() handles; it copies the code to the stack. */
#define TINY_CODE	256

static const struct jitframe_row deferred_row = { .reason = JITFRAME_PENDING };

/*
 * Copy @size bytes of code from @start to @copy.  Returns 0, or -EFAULT if they aren't mapped.
 *
 * The kernel may be patching BPF code meanwhile.  It does so under text_mutex, in steps that are
 * separated by IPIs to all CPUs.  While this CPU has interrupts off, the patch can't go on to its
 * next step, so the copy has the old instruction, the new one or a breakpoint, and never a mixture.
 * BPF code that is too large to copy with interrupts off is copied under text_mutex.
 */
static int copy_code(u8 *copy, unsigned long start, u32 size, enum jitframe_code code)
{
	unsigned long flags;
	int err;

	if (size <= SMALL_CODE) {
		local_irq_save(flags);
		err = copy_from_kernel_nofault(copy, (void *)start, size);
		local_irq_restore(flags);
	} else if (jf_code_is_bpf(code)) {
		err = jf_copy_bpf_code(copy, start, size);
	} else {
		err = copy_from_kernel_nofault(copy, (void *)start, size);
	}
	return err ? -EFAULT : 0;
}

static bool is_tracing_trampoline(const struct jitframe_desc *desc)
{
	return desc->owner == THIS_MODULE && desc->code == JITFRAME_CODE_BPF_TRAMPOLINE &&
	       (desc->flags & JITFRAME_AT_ENTRY);
}

/* Return how many bytes at the start of the code for @desc are a kCFI type hash, and not code. */
static u32 hash_size(const struct jitframe_desc *desc)
{
	if (!jf_is_struct_ops(desc) || desc->size <= jf_struct_ops_hash_size())
		return 0;
	return jf_struct_ops_hash_size();
}

/* jf_layout_derive(), for code whose entry point is at the offset @entry. */
static unsigned int derive_from(u32 entry, const u8 *text, u32 size, enum jitframe_code code,
				void *scratch, struct jitframe_row *rows, unsigned int max_rows)
{
	unsigned int nr_rows, i;

	if (!entry)
		return jf_layout_derive(text, size, code, scratch, rows, max_rows);
	nr_rows = jf_layout_derive(text + entry, size - entry, code, scratch, rows + 1,
				   max_rows - 1);
	rows[0] = (struct jitframe_row){ .reason = JITFRAME_NOT_CODE };
	for (i = 1; i <= nr_rows; i++)
		rows[i].offset += entry;
	return 1 + nr_rows;
}

/*
 * Most classic BPF filters are short, and have the JIT's standard prologue and epilogue.  Derive
 * the rows of such a program without allocating memory.  Returns false if the code needs the full
 * analysis.
 */
static noinline bool derive_tiny(struct jf_derived *result, const struct jitframe_desc *desc)
{
	u32 scratch[JF_STANDARD_SCRATCH(TINY_CODE) / sizeof(u32)];
	u8 copy[TINY_CODE];

	if (desc->size > TINY_CODE || desc->code != JITFRAME_CODE_BPF_PROG ||
	    copy_code(copy, desc->start, desc->size, desc->code))
		return false;
	result->rows = result->few;
	result->nr_rows = jf_standard_rows(copy, desc->size, scratch, result->few,
					   ARRAY_SIZE(result->few));
	return result->nr_rows;
}

static int derive_now(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp)
{
	const enum jitframe_code code = desc->code;
	const u32 size = desc->size;
	size_t scratch_size = jf_layout_scratch_size(size, code);
	unsigned int max_rows = jf_layout_max_rows(size, code);
	struct jitframe_row *rows;
	u8 *copy;

	/* This buffer is freed as soon as the region is made, so don't charge it to a cgroup. */
	rows = jf_alloc(max_rows * sizeof(*rows) + scratch_size + size, gfp & ~__GFP_ACCOUNT);
	if (!rows)
		return -ENOMEM;
	copy = (u8 *)&rows[max_rows] + scratch_size;
	if (copy_code(copy, desc->start, size, code)) {
		kvfree(rows);
		return -EFAULT;
	}
	result->nr_rows = derive_from(hash_size(desc), copy, size, code, &rows[max_rows], rows,
				      max_rows);
	result->origin = 0;
	if (is_tracing_trampoline(desc))
		result->origin = jf_trampoline_detour(copy, desc->start, size, rows,
						      result->nr_rows);
	else if (jf_is_struct_ops(desc))
		jf_note_struct_ops(rows, result->nr_rows);
	result->rows = rows;
	result->memory = rows;
	return 0;
}

/*
 * Derive the rows for @desc into @result.  If the analysis can't be done in this context, or there
 * is no memory for it, @result gets one JITFRAME_PENDING row, and jf_is_deferred() is true; the
 * caller should then queue the region with jf_worker_derive().  Returns 0 in both cases, or -EFAULT
 * if the code can't be read.
 */
int jf_derive(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp)
{
	int err;

	result->origin = 0;
	result->memory = NULL;
	if (derive_tiny(result, desc))
		return 0;

	result->rows = &deferred_row;
	result->nr_rows = 1;
	/*
	 * Large code is left to the worker if we can't sleep.  Large BPF code always is, because
	 * copy_code() would take text_mutex, which our caller may hold already.
	 */
	if (desc->size > SMALL_CODE &&
	    (!gfpflags_allow_blocking(gfp) || jf_code_is_bpf(desc->code)))
		return 0;
	err = derive_now(result, desc, gfp);
	return err == -ENOMEM ? 0 : err;
}

/*
 * Allocate a region from @desc and the rows in @result.  For a classic BPF filter, @filter says
 * which process installed it, and may be NULL.  Returns NULL if there is no memory.
 * @result->memory is freed in either case.
 */
struct jf_region *jf_derived_region(const struct jitframe_desc *desc,
				    const struct jf_derived *result, const struct jf_filter *filter,
				    uid_t creator, gfp_t gfp)
{
	struct jitframe_desc complete = *desc;
	struct jf_region *region;

	complete.rows = result->rows;
	complete.nr_rows = result->nr_rows;
	complete.origin = result->origin ?: desc->origin;
	region = jf_region_new(&complete, filter, creator, gfp);
	kvfree(result->memory);
	return region;
}

bool jf_is_deferred(const struct jf_derived *result)
{
	return result->rows == &deferred_row;
}

/*
 * Called by the worker: analyse @region's code, and replace @region with a copy that has the
 * derived rows.  Returns 0 or a negative errno, of which only -ENOMEM is worth another try.
 *
 * Nothing stops the owner from freeing the code while it is being copied.  But the owner must
 * unregister @region before that, and jf_registry_swap() then fails.  So rows that were derived
 * from freed or reused memory are never installed.
 */
int jf_derive_deferred(struct jf_region *region, gfp_t gfp)
{
	struct jitframe_desc desc;
	struct jf_derived result;
	struct jf_region *copy;
	int err;

	jf_region_describe(region, &desc);
	err = derive_now(&result, &desc, GFP_KERNEL);
	if (err)
		return err;
	copy = jf_derived_region(&desc, &result, NULL, region->creator, gfp);
	if (!copy)
		return -ENOMEM;
	err = jf_registry_swap(region, copy);
	jf_region_put(copy);
	return err;
}
