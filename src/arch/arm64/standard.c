// SPDX-License-Identifier: GPL-2.0
/*
 * A fast path for deriving the unwind rows of a BPF program, which avoids the full analysis in
 * src/layout/layout.c.
 *
 * Nearly every program has the same shape: the prologue pushes a frame record, the epilogue pops it
 * and returns, and a PLT stub comes last.  The rows for that shape are known in advance.  So it is
 * enough to check, in one linear pass over the body, that no instruction there changes the frame or
 * branches into the prologue, the stub, or the epilogue after the pop.
 */
#include <arch/layout.h>

#define MAX_EPILOGUE	(4 * JF_INSN_SIZE)	/* the most bytes from the pop to the return */

/*
 * Match the JIT's usual prologue.  Returns the offset just after the stp that pushes the frame
 * record, or 0 if the code begins differently.
 */
static u32 find_push(const u8 *text, u32 size)
{
	u32 offset = jf_skip_word(text, size, 0, JF_BTI_JC);

	if (!jf_has_site(text, size, offset))
		return 0;
	offset = jf_skip_word(text, size, offset + 2 * JF_INSN_SIZE, JF_PACIASP);
	if (!jf_has_word(text, size, offset, JF_PUSH_RECORD) ||
	    !jf_has_word(text, size, offset + JF_INSN_SIZE, JF_SET_FRAME))
		return 0;
	return offset + JF_INSN_SIZE;
}

/*
 * Search backwards from the return at offset @ret, but not before offset @body, for the ldp that
 * pops the frame record.  Returns its offset.  Returns 0 if it isn't close by, or if an instruction
 * after it branches or may change sp, x29 or x30.
 */
static u32 find_pop(const u8 *text, u32 body, u32 ret)
{
	struct jf_op op;
	u32 offset;

	for (offset = ret - JF_INSN_SIZE; offset >= body && ret - offset <= MAX_EPILOGUE;
	     offset -= JF_INSN_SIZE) {
		if (jf_word(text + offset) == JF_POP_RECORD)
			return offset;
		jf_decode(jf_word(text + offset), &op);
		if (op.flow || jf_state_may_change(&jf_state_at_entry, &op))
			break;
	}
	return 0;
}

/*
 * A cheap test that spares most instructions the decoder.  Is @word a data-processing instruction
 * that doesn't write x29, doesn't compute sp from x29, and doesn't copy x30 to x9?
 */
static __always_inline bool only_computes(u32 word)
{
	return ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000) &&
	       (word & 0x1f) != JF_FP && (word & 0x3ff) != (JF_FP << 5 | JF_SP) &&
	       !jf_saves_link(word);
}

/*
 * Return true if @word is the JIT's push or pop of two registers, "stp A, B, [sp, #-16]!" or
 * "ldp A, B, [sp], #16", and both registers are below x29.  stays_in_body() would accept such an
 * instruction too, but decoding is a large part of the cost of installing a small filter.
 */
static __always_inline bool saves_or_restores(u32 word)
{
	const u32 form = word & 0xffff83e0;

	return (form == 0xa9bf03e0 || form == 0xa8c103e0) && (word & 0x1f) < JF_FP &&
	       (word >> 10 & 0x1f) < JF_FP && !jf_saves_link(word);
}

static bool stays_in_body(const u8 *text, u32 size, u32 offset, u32 body, u32 pop)
{
	const u32 word = jf_word(text + offset);
	struct jf_op op;
	u64 target;

	jf_decode(word, &op);
	if (jf_saves_link(word) || word == JF_PLT_LOAD || (op.clobbers & JF_SET(JF_FP)) ||
	    (op.base == JF_FP && (op.effect == JF_STORE || op.step || op.reg == JF_SP)))
		return false;

	target = jf_branch_target(offset, &op);
	if (op.flow == JF_JUMP || op.flow == JF_BRANCH)
		return target >= body && target <= pop;
	if (op.flow == JF_CALL)
		return target >= size;
	return op.flow != JF_TRAP && op.flow != JF_INVALID;
}

static struct jitframe_row frameless(u32 offset, s16 cfa, u8 registers)
{
	return (struct jitframe_row){
		.offset = offset,
		.base = JITFRAME_SP,
		.cfa = cfa,
		.flags = JITFRAME_ROW_NO_CALL | registers,
	};
}

unsigned int jf_standard_rows(const u8 *text, u32 size, void *scratch, struct jitframe_row *rows,
			      unsigned int max_rows)
{
	const u32 pushed = find_push(text, size), body = pushed + JF_INSN_SIZE;
	const u32 plt = size - JF_PLT_SIZE;
	struct jitframe_row *row = rows;
	u32 ret = plt - JF_INSN_SIZE, pop, offset;

	if (!pushed || size % JF_INSN_SIZE || max_rows < JF_STANDARD_ROWS ||
	    !jf_has_plt(text, size, plt))
		return 0;
	if (jf_word(text + ret) == JF_NOP)
		ret -= JF_INSN_SIZE;
	pop = jf_word(text + ret) == JF_RET ? find_pop(text, body, ret) : 0;
	if (!pop)
		return 0;
	for (offset = body; offset < pop; offset += JF_INSN_SIZE)
		if (!only_computes(jf_word(text + offset)) &&
		    !saves_or_restores(jf_word(text + offset)) &&
		    !stays_in_body(text, size, offset, body, pop))
			return 0;

	*row++ = frameless(0, 0, JITFRAME_ROW_RA_X30);
	*row++ = frameless(pushed, 16, JITFRAME_ROW_RA_X30);
	*row++ = (struct jitframe_row){ body, 16, -16, JITFRAME_BP, JITFRAME_ROW_NO_CALL };
	*row++ = frameless(pop + JF_INSN_SIZE, 0, JITFRAME_ROW_RA_X30);
	if (ret + JF_INSN_SIZE < plt)
		*row++ = (struct jitframe_row){ ret + JF_INSN_SIZE, .reason = JITFRAME_NOT_CODE };
	*row++ = frameless(plt, 0, JITFRAME_ROW_RA_X30 | JITFRAME_ROW_RA_X9);
	return row - rows;
}
