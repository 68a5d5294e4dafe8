/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_DECODE_H
#define _JF_ARCH_ARM64_DECODE_H

#include <linux/types.h>

#include "layout/layout.h"

/* The instructions that the BPF JIT and ftrace write word for word. */
#define JF_INSN_SIZE	4

#define JF_NOP		0xd503201f
#define JF_BTI_C	0xd503245f
#define JF_BTI_JC	0xd50324df
#define JF_PACIASP	0xd503233f
#define JF_FILLER	0xd4202000	/* brk #0x100 */
#define JF_SAVE_LINK	0xaa1e03e9	/* mov x9, x30: a tracing site comes next */
#define JF_ADD_LINK	0x910003c9	/* add x9, x30, #0: the same, from older JITs */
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

/* Is the instruction at @offset there, and is it @word? */
static inline bool jf_has_word(const u8 *text, u32 size, u32 offset, u32 word)
{
	return offset < size && size - offset >= JF_INSN_SIZE && jf_word(text + offset) == word;
}

/* The offset after @word if that is at @offset, and otherwise @offset. */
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

/* A program's tracing site is a nop, a call of a trampoline, or a jump to a replacement. */
static inline bool jf_has_site(const u8 *text, u32 size, u32 offset)
{
	u32 site;

	if (offset > size || size - offset < 2 * JF_INSN_SIZE ||
	    !jf_saves_link(jf_word(text + offset)))
		return false;
	site = jf_word(text + offset + JF_INSN_SIZE);
	return site == JF_NOP || (site & 0x7c000000) == 0x14000000;
}

/* Register numbers, and sets of registers.  The zero register is JF_NO_REG. */
#define JF_FP		29
#define JF_LR		30
#define JF_SP		31
#define JF_NO_REG	32
#define JF_SET(reg)	((u32)(1ULL << (reg)))

/* What an instruction does, besides its clobbers. */
enum jf_effect {
	JF_NOTHING,
	JF_MOVE,	/* reg = base + value */
	JF_LOAD,	/* from base + value; then base += step */
	JF_STORE,	/* likewise */
};

struct jf_op {
	s32 value;	/* an offset; for a branch, from the instruction's start */
	u32 clobbers;	/* the registers that it writes, but for a base that only steps */
	s16 step;
	u8 length;
	u8 flow;
	u8 effect;
	u8 base;
	u8 reg;		/* of a load or a store: the one that it pairs with x29, or JF_NO_REG */
	u8 width;	/* of a store, in bytes */
};

void jf_decode(u32 word, struct jf_op *op);

#endif /* _JF_ARCH_ARM64_DECODE_H */
