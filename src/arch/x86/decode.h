/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The x86-64 instruction decoder.  It reduces an instruction to a struct jf_op, which says only
 * what the instruction does to rsp, rbp, the stack and the flow of control.
 */
#ifndef _JF_ARCH_X86_DECODE_H
#define _JF_ARCH_X86_DECODE_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "layout/layout.h"

/* x86 register numbers */
#define JF_DX		2
#define JF_SP		4
#define JF_BP		5
#define JF_SI		6
#define JF_NO_REG	16

/* What an instruction does to rsp, rbp and the stack. */
enum jf_effect {
	JF_NOTHING,
	JF_PUSH,	/* push src */
	JF_POP,		/* pop into dst */
	JF_LEAVE,
	JF_MOVE,	/* dst = src + value */
	JF_LOAD,	/* dst = *(src + value) */
	JF_STORE,	/* *(dst + value) = src, writing 1 << width_order bytes */
	JF_CLOBBER,	/* no effect other than clobbers_sp or clobbers_bp */
};

struct jf_op {
	/* A displacement or an immediate.  A branch's target is its end plus this value. */
	s64 value;
	union {
		struct {
			u32 length:4;
			u32 effect:3;
			u32 flow:3;
			u32 dst:5;
			u32 src:5;
			u32 width_order:3;	/* log2 of the bytes that are accessed */
			/* The instruction writes an unknown value to rsp, or to rbp. */
			u32 clobbers_sp:1;
			u32 clobbers_bp:1;
			/*
			 * The remaining fields let jf_memo_recall() read @value from the code.  It
			 * is in the @value_size bytes that follow the first @head_size bytes of the
			 * instruction, and its sign is flipped if @negated is set.
			 */
			u32 value_size:3;
			u32 head_size:3;	/* 7 means 7 or more */
			u32 negated:1;
		};
		u32 bits;
	};
};

void jf_decode(const u8 *text, u32 room, struct jf_op *op);

/*
 * The memo is a cache of jf_decode()'s results, which makes the analysis many times faster.
 *
 * Its key is an instruction's "head": the bytes from the first prefix through the opcode, ModRM and
 * SIB.  The head determines every field of struct jf_op except @value, which is read from the
 * displacement or immediate that follows the head.  A lookup doesn't know how long the head is, so
 * it tries each length up to JF_MAX_HEAD.  At most one can match, since no head is a prefix of
 * another.
 *
 * An entry is a single word, so any number of analyses can share a memo without a lock.
 */

#define JF_MEMO_BITS	11
#define JF_MAX_HEAD	4

struct jf_memo {
	u64 entries[1 << JF_MEMO_BITS];	/* jf_op.bits << 32 | the head */
};

extern struct jf_memo jf_memo;

void jf_memo_learn(struct jf_memo *memo, const u8 *text, u32 room, struct jf_op *op);

static __always_inline u64 *jf_memo_slot(struct jf_memo *memo, u32 head)
{
	return &memo->entries[head * 0x9e3779b1U >> (32 - JF_MEMO_BITS)];
}

/*
 * Look up the instruction at @text, on the guess that its head is @size bytes long.  @start holds
 * its first four bytes.  Returns true, with @op filled in, if @memo has that head and the whole
 * instruction fits in @room bytes.
 */
static __always_inline bool jf_memo_recall(struct jf_memo *memo, const u8 *text, u32 room,
					   u32 start, unsigned int size, struct jf_op *op)
{
	u32 head = start & ~0U >> 8 * (JF_MAX_HEAD - size);
	u64 entry = READ_ONCE(*jf_memo_slot(memo, head));
	s32 value;

	if ((u32)entry != head)
		return false;
	op->bits = entry >> 32;
	if (op->head_size != size || op->length > room)
		return false;

	op->value = 0;
	if (op->value_size) {
		value = (s8)text[size];
		if (op->value_size > 1)
			__builtin_memcpy(&value, text + size, sizeof(value));
		op->value = op->negated ? -(s64)value : value;
	}
	return true;
}

/* Give the same result as jf_decode(), from @memo if possible.  A miss adds the result to @memo. */
static __always_inline void jf_memo_decode(struct jf_memo *memo, const u8 *text, u32 room,
					   struct jf_op *op)
{
	u32 start = 0, i;

	if (likely(room >= JF_MAX_HEAD))
		__builtin_memcpy(&start, text, sizeof(start));
	else
		for (i = 0; i < room; i++)
			start |= (u32)text[i] << 8 * i;

	if (!jf_memo_recall(memo, text, room, start, 1, op) &&
	    !jf_memo_recall(memo, text, room, start, 2, op) &&
	    !jf_memo_recall(memo, text, room, start, 3, op) &&
	    !jf_memo_recall(memo, text, room, start, 4, op))
		jf_memo_learn(memo, text, room, op);
}

#endif /* _JF_ARCH_X86_DECODE_H */
