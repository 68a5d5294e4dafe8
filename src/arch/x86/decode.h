/* SPDX-License-Identifier: GPL-2.0 */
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
	JF_PUSH,	/* of src */
	JF_POP,		/* to dst */
	JF_LEAVE,
	JF_MOVE,	/* dst = src + value */
	JF_LOAD,	/* dst = *(src + value) */
	JF_STORE,	/* *(dst + value) = src, in width bytes */
	JF_CLOBBER,	/* only what the clobbers say */
};

struct jf_op {
	s64 value;	/* an offset; for a branch, from the instruction's end */
	union {
		struct {
			u32 length:4;
			u32 effect:3;
			u32 flow:3;
			u32 dst:5;
			u32 src:5;
			u32 width_order:3;	/* the logarithm of the width */
			u32 clobbers_sp:1;
			u32 clobbers_bp:1;
			/* For the memo: value is the value_size bytes after the head. */
			u32 value_size:3;
			u32 head_size:3;	/* 7 stands for more */
			u32 negated:1;		/* or their negative */
		};
		u32 bits;
	};
};

void jf_decode(const u8 *text, u32 room, struct jf_op *op);

/*
 * Remember what the decoder said, which makes the analysis many times faster.
 *
 * An instruction's head is its bytes from the prefixes to the SIB byte.  The head decides
 * all of struct jf_op but its value, which is the displacement or immediate that follows.
 * No head is a prefix of another, so a lookup tries each length in turn.
 * An entry is one word, so any number of analyses share a table without a lock.
 */

#define JF_MEMO_BITS	11
#define JF_MAX_HEAD	4

struct jf_memo {
	u64 entries[1 << JF_MEMO_BITS];	/* an op's bits, above its head */
};

extern struct jf_memo jf_memo;

void jf_memo_learn(struct jf_memo *memo, const u8 *text, u32 room, struct jf_op *op);

static __always_inline u64 *jf_memo_slot(struct jf_memo *memo, u32 head)
{
	return &memo->entries[head * 0x9e3779b1U >> (32 - JF_MEMO_BITS)];
}

/* Is the head the first @size of the four bytes in @start? */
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

/* The same as jf_decode(). */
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
