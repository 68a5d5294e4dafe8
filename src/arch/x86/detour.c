// SPDX-License-Identifier: GPL-2.0
/*
 * Recognise and describe "detours": generated code that a function enters by a jump, so that no
 * return address into that function is on the stack.  Examples are an optimised kprobe's buffer,
 * and a BPF trampoline on a kernel with CONFIG_DYNAMIC_FTRACE_WITH_JMP.
 */
#include <asm/ibt.h>
#include <arch/layout.h>
#include <arch/registry.h>

#include "compat/kallsyms.h"
#include "step.h"

/*
 * @rows give the stack layout of some code on the assumption that the code was called.  Rewrite
 * them for code that was jumped to.  No return address was pushed, so the CFA (the stack pointer of
 * the function that we came from) is one word lower, and the saved rbp is one word nearer to the
 * CFA.
 */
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

/*
 * Is @callee, the target of a call in a BPF trampoline, the traced function?  The trampoline calls
 * that function just after its ftrace call site, which may follow an ENDBR.  It calls every other
 * function at the first byte.
 */
static bool is_original(unsigned long callee)
{
	unsigned long offset;

	return jf_symbol_offset(callee, &offset) &&
	       (offset == JF_PATCH_SIZE || offset == ENDBR_INSN_SIZE + JF_PATCH_SIZE);
}

/*
 * Decode the BPF trampoline at @start, of which @text is a copy.  If the traced function jumps to
 * the trampoline, return the address of that jump.  Otherwise return 0.
 *
 * A trampoline that calls the traced function itself, as for fexit, finally returns straight to
 * that function's caller.  If the trampoline was entered by a call, it must first drop its own
 * return address, and it does so right after "leave".  So if the instruction after "leave" doesn't
 * touch the stack, the trampoline was entered by a jump.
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

/* On x86-64, no struct_ops trampoline needs more than its rows. */
void jf_note_struct_ops(const struct jitframe_row *rows, unsigned int nr_rows)
{
}
