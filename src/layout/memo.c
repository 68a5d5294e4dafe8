// SPDX-License-Identifier: GPL-2.0
/*
 * Remember what the decoder said, which makes the analysis several times faster.
 *
 * An instruction's head, from its prefixes to its SIB byte, decides all of its
 * op but the value, which follows the head.  No head is the start of another.
 * An entry is one word, so any number of analyses share the table without a lock.
 */
#include <linux/compiler.h>
#include <linux/string.h>

#include "layout/decode.h"

#define TABLE_BITS	11
#define MAX_HEAD	4

union entry {
	struct {
		u32 head;
		u32 head_size:3, length:4, effect:3, flow:3, dst:5, src:5;
		u32 width_order:3, value_size:3, negated:1, clobbers_sp:1, clobbers_bp:1;
	};
	u64 word;
};

static u64 table[1 << TABLE_BITS];

static u64 *slot_for(u32 head)
{
	return &table[head * 0x9e3779b1U >> (32 - TABLE_BITS)];
}

static void recall(union entry entry, const u8 *text, struct jf_op *op)
{
	s32 value = 0;

	if (entry.value_size == 1)
		value = (s8)text[entry.head_size];
	else if (entry.value_size)
		memcpy(&value, text + entry.head_size, sizeof(value));

	op->value = entry.negated ? -(s64)value : value;
	op->length = entry.length;
	op->effect = entry.effect;
	op->flow = entry.flow;
	op->dst = entry.dst;
	op->src = entry.src;
	op->width = 1 << entry.width_order;
	op->clobbers_sp = entry.clobbers_sp;
	op->clobbers_bp = entry.clobbers_bp;
}

static noinline void learn(const u8 *text, u32 room, struct jf_op *op)
{
	struct jf_shape shape;
	union entry entry;
	u32 head = 0;

	jf_decode(text, room, op, &shape);
	/* Whether these are what they seem can depend on the bytes after the head. */
	if (op->flow == JF_INVALID || op->flow == JF_TRAP || shape.head_size > MAX_HEAD)
		return;

	memcpy(&head, text, shape.head_size);
	entry = (union entry){
		.head = head,
		.head_size = shape.head_size,
		.length = op->length,
		.effect = op->effect,
		.flow = op->flow,
		.dst = op->dst,
		.src = op->src,
		.width_order = __builtin_ctz(op->width),
		.value_size = shape.value_size,
		.negated = shape.negated,
		.clobbers_sp = op->clobbers_sp,
		.clobbers_bp = op->clobbers_bp,
	};
	WRITE_ONCE(*slot_for(head), entry.word);
}

/* The same as jf_decode(). */
void jf_decode_memo(const u8 *text, u32 room, struct jf_op *op)
{
	u32 head = 0, size;

	for (size = 1; size <= MAX_HEAD && size <= room; size++) {
		union entry entry;

		head |= (u32)text[size - 1] << 8 * (size - 1);
		entry.word = READ_ONCE(*slot_for(head));
		if (entry.head == head && entry.head_size == size && entry.length <= room) {
			recall(entry, text, op);
			return;
		}
	}
	learn(text, room, op);
}
