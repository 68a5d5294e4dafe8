// SPDX-License-Identifier: GPL-2.0
#include <asm/ibt.h>
#include <arch/layout.h>
#include <arch/registry.h>

#include "compat/kallsyms.h"
#include "step.h"

/* @rows describe code as if it had been called.  Take its return address away. */
void jf_make_detour(struct jitframe_row *rows, unsigned int nr_rows)
{
	for (; nr_rows--; rows++) {
		if (!rows->base)
			continue;
		rows->cfa -= sizeof(long);
		if (rows->bp)
			rows->bp += sizeof(long);
		rows->flags |= JITFRAME_ROW_DETOUR;
	}
}

/* The original is called just after its tracing site, and all else at its first byte. */
static bool is_original(unsigned long callee)
{
	unsigned long offset;

	return jf_symbol_offset(callee, &offset) &&
	       (offset == JF_PATCH_SIZE || offset == ENDBR_INSN_SIZE + JF_PATCH_SIZE);
}

/*
 * A trampoline that calls the original returns to the original's caller.  If it was itself
 * called, it must first drop its own return address, which it does right after "leave".
 */
static unsigned long origin_of(const u8 *text, unsigned long start, u32 size)
{
	unsigned long origin = 0;
	bool left = false;
	struct jf_op op;
	u32 offset;

	for (offset = 0; offset < size; offset += op.length) {
		jf_read_op(text + offset, size - offset, JITFRAME_CODE_BPF_TRAMPOLINE, &op);
		if (op.flow == JF_INVALID)
			break;
		if (left)
			return op.effect ? 0 : origin;
		if (op.flow == JF_CALL && is_original(start + jf_branch_target(offset, &op)))
			origin = start + jf_branch_target(offset, &op) - JF_PATCH_SIZE;
		left = op.effect == JF_LEAVE;
	}
	return 0;
}

unsigned long jf_trampoline_detour(const u8 *text, unsigned long start, u32 size,
				   struct jitframe_row *rows, unsigned int nr_rows)
{
	unsigned long origin = origin_of(text, start, size);

	if (origin)
		jf_make_detour(rows, nr_rows);
	return origin;
}
