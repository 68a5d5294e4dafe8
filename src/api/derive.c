// SPDX-License-Identifier: GPL-2.0
/*
 * Run the analysis on live code: at once where that is cheap and safe, and
 * otherwise in the worker.  It always sees a copy, which nobody can patch.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <arch/registry.h>

#include "api/api.h"
#include "base/memory.h"
#include "compat/bpf.h"
#include "layout/layout.h"
#include "registry/registry.h"

/* The most that is copied with interrupts off, and analysed in atomic context. */
#define SMALL_CODE	SZ_8K
/* The most that is copied to the stack. */
#define TINY_CODE	256

static const struct jitframe_row deferred_row = { .reason = JITFRAME_PENDING };

/*
 * The kernel patches BPF code under text_mutex, in steps with an IPI between
 * them.  So a copy made with interrupts off has whole instructions, or a breakpoint.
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

/* Most filters are short, and have the usual frame.  Their analysis needs no allocation. */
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

	/* Nobody need pay for what is freed at once. */
	rows = jf_alloc(max_rows * sizeof(*rows) + scratch_size + size, gfp & ~__GFP_ACCOUNT);
	if (!rows)
		return -ENOMEM;
	copy = (u8 *)&rows[max_rows] + scratch_size;
	if (copy_code(copy, desc->start, size, code)) {
		kvfree(rows);
		return -EFAULT;
	}
	result->nr_rows = jf_layout_derive(copy, size, code, &rows[max_rows], rows, max_rows);
	result->origin = 0;
	if (is_tracing_trampoline(desc))
		result->origin = jf_trampoline_detour(copy, desc->start, size, rows,
						      result->nr_rows);
	result->rows = rows;
	result->memory = rows;
	return 0;
}

/* Derive rows, or give one unknown row if that is left to jf_derive_deferred(). */
int jf_derive(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp)
{
	int err;

	result->origin = 0;
	result->memory = NULL;
	if (derive_tiny(result, desc))
		return 0;

	result->rows = &deferred_row;
	result->nr_rows = 1;
	/* Our caller may hold text_mutex, which a large copy of BPF code needs. */
	if (desc->size > SMALL_CODE &&
	    (!gfpflags_allow_blocking(gfp) || jf_code_is_bpf(desc->code)))
		return 0;
	err = derive_now(result, desc, gfp);
	return err == -ENOMEM ? 0 : err;
}

/* Make @desc's region, with @result's rows.  That frees them, even if it fails. */
struct jf_region *jf_derived_region(const struct jitframe_desc *desc,
				    const struct jf_derived *result, uid_t creator, gfp_t gfp)
{
	struct jitframe_desc complete = *desc;
	struct jf_region *region;

	complete.rows = result->rows;
	complete.nr_rows = result->nr_rows;
	complete.origin = result->origin ?: desc->origin;
	region = jf_region_new(&complete, creator, gfp);
	kvfree(result->memory);
	return region;
}

bool jf_is_deferred(const struct jf_derived *result)
{
	return result->rows == &deferred_row;
}

/*
 * The code may be freed at any moment.  It is unregistered before that, so a
 * successful swap proves that the copy was of the region's own code.
 *
 * Returns -ENOMEM if it is worth trying again.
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
	copy = jf_derived_region(&desc, &result, region->creator, gfp);
	if (!copy)
		return -ENOMEM;
	err = jf_registry_swap(region, copy);
	jf_region_put(copy);
	return err;
}
