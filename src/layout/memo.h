/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remember what the decoder said, which makes the analysis many times faster.
 *
 * An instruction's head, from its prefixes to its SIB byte, decides all of its
 * op but the value, which follows the head.  No head is the start of another.
 * An entry is one word, so any number of analyses share a table without a lock.
 */
#ifndef _JF_MEMO_H
#define _JF_MEMO_H

#include <linux/compiler.h>

#include "layout/decode.h"

#define JF_MEMO_BITS	11
#define JF_MAX_HEAD	4

struct jf_memo {
	u64 entries[1 << JF_MEMO_BITS];	/* an op's bits, above its head */
};

static __always_inline u64 *jf_memo_slot(struct jf_memo *memo, u32 head)
{
	return &memo->entries[head * 0x9e3779b1U >> (32 - JF_MEMO_BITS)];
}

static noinline struct jf_op jf_memo_learn(struct jf_memo *memo, const u8 *text, u32 room)
{
	struct jf_op op;
	u32 head = 0, i;

	jf_decode(text, room, &op);
	/* Whether these are what they seem can depend on the bytes after the head. */
	if (op.flow == JF_INVALID || op.flow == JF_TRAP || op.head_size > JF_MAX_HEAD)
		return op;
	for (i = 0; i < op.head_size; i++)
		head |= (u32)text[i] << 8 * i;
	WRITE_ONCE(*jf_memo_slot(memo, head), (u64)op.bits << 32 | head);
	return op;
}

static __always_inline s64 jf_memo_value(const struct jf_op *op, const u8 *text)
{
	s32 value = (s8)text[op->head_size];

	if (op->value_size > 1)
		__builtin_memcpy(&value, text + op->head_size, sizeof(value));
	return op->negated ? -(s64)value : value;
}

/* The same as jf_decode(). */
static __always_inline struct jf_op jf_memo_decode(struct jf_memo *memo, const u8 *text, u32 room)
{
	u32 head = 0, size;

	for (size = 1; size <= JF_MAX_HEAD && size <= room; size++) {
		struct jf_op op = {};
		u64 entry;

		head |= (u32)text[size - 1] << 8 * (size - 1);
		entry = READ_ONCE(*jf_memo_slot(memo, head));
		op.bits = entry >> 32;
		if ((u32)entry != head || op.head_size != size || op.length > room)
			continue;
		if (op.value_size)
			op.value = jf_memo_value(&op, text);
		return op;
	}
	return jf_memo_learn(memo, text, room);
}

#endif /* _JF_MEMO_H */
