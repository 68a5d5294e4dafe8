/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arm64 instruction decoder, which reduces an instruction to a struct jf_op, and helpers that
 * recognise fixed instruction sequences.  A "tracing site" is the patchable instruction near the
 * start of a function or a BPF program.
 */
#ifndef _JF_ARCH_ARM64_DECODE_H
#define _JF_ARCH_ARM64_DECODE_H

#include <linux/types.h>

#include "layout/layout.h"

#define JF_INSN_SIZE	4

/* The encodings of instructions that the BPF JIT and ftrace always emit in exactly this form. */
#define JF_NOP		0xd503201f
#define JF_BTI_C	0xd503245f
#define JF_BTI_JC	0xd50324df
#define JF_PACIASP	0xd503233f
#define JF_FILLER	0xd4202000	/* brk #0x100 */
#define JF_SAVE_LINK	0xaa1e03e9	/* mov x9, x30: a tracing site comes next */
#define JF_ADD_LINK	0x910003c9	/* add x9, x30, #0: older JITs' form of JF_SAVE_LINK */
#define JF_PUSH_RECORD	0xa9bf7bfd	/* stp x29, x30, [sp, #-16]! */
#define JF_PUSH_TRACED	0xa9bf27fd	/* stp x29, x9, [sp, #-16]! */
#define JF_SET_FRAME	0x910003fd	/* mov x29, sp */
#define JF_POP_RECORD	0xa8c17bfd	/* ldp x29, x30, [sp], #16 */
#define JF_RET		0xd65f03c0
#define JF_LINK_PAST	0x1000005e	/* adr x30, . + 8 */
#define JF_RET_X10	0xd65f0140
#define JF_PLT_LOAD	0x5800004a	/* ldr x10, . + 8 */
#define JF_PLT_JUMP	0xd61f0140	/* br x10 */
#define JF_PLT_SIZE	(2 * JF_INSN_SIZE)

static inline u32 jf_word(const u8 *text)
{
	u32 word;

	__builtin_memcpy(&word, text, sizeof(word));
	return word;
}

/* Do the @size bytes at @text include a whole instruction at @offset, and is it @word? */
static inline bool jf_has_word(const u8 *text, u32 size, u32 offset, u32 word)
{
	return offset < size && size - offset >= JF_INSN_SIZE && jf_word(text + offset) == word;
}

/* Return the next offset if the instruction at @offset is @word, and otherwise @offset. */
static inline u32 jf_skip_word(const u8 *text, u32 size, u32 offset, u32 word)
{
	return jf_has_word(text, size, offset, word) ? offset + JF_INSN_SIZE : offset;
}

static inline bool jf_has_plt(const u8 *text, u32 size, u32 offset)
{
	return jf_has_word(text, size, offset, JF_PLT_LOAD) &&
	       jf_has_word(text, size, offset + JF_INSN_SIZE, JF_PLT_JUMP);
}

static inline bool jf_saves_link(u32 word)
{
	return word == JF_SAVE_LINK || word == JF_ADD_LINK;
}

/*
 * Is there a copy of x30 to x9 at @offset, followed by a BPF program's tracing site?  The site is a
 * nop, a bl to a trampoline, or a b to a program that replaces this one.
 */
static inline bool jf_has_site(const u8 *text, u32 size, u32 offset)
{
	u32 site;

	if (offset > size || size - offset < 2 * JF_INSN_SIZE ||
	    !jf_saves_link(jf_word(text + offset)))
		return false;
	site = jf_word(text + offset + JF_INSN_SIZE);
	return site == JF_NOP || (site & 0x7c000000) == 0x14000000;
}

/*
 * Register numbers.  The zero register is decoded as JF_NO_REG.  JF_SET() turns a number into a bit
 * in a mask of registers, and gives 0 for JF_NO_REG.
 */
#define JF_FP		29
#define JF_LR		30
#define JF_SP		31
#define JF_NO_REG	32
#define JF_SET(reg)	((u32)(1ULL << (reg)))

/* What an instruction does, besides overwriting the registers in jf_op.clobbers. */
enum jf_effect {
	JF_NOTHING,
	JF_MOVE,	/* reg = base + value */
	JF_LOAD,	/* load from base + value; then base += step */
	JF_STORE,	/* store to base + value; then base += step */
};

struct jf_op {
	s32 value;	/* an offset; for a branch, from the instruction's start to its target */
	/*
	 * A mask of the registers that the instruction writes.  The writeback of a pre- or
	 * post-indexed base register is not included: @step describes that.
	 */
	u32 clobbers;
	s16 step;
	u8 length;
	u8 flow;
	u8 effect;
	u8 base;
	/*
	 * For JF_MOVE, the destination.  For an ldp or stp whose first register is x29, the second
	 * register.  Otherwise JF_NO_REG.
	 */
	u8 reg;
	u8 width;	/* how many bytes a store writes */
};

void jf_decode(u32 word, struct jf_op *op);

#endif /* _JF_ARCH_ARM64_DECODE_H */
