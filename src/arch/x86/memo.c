// SPDX-License-Identifier: GPL-2.0
#include "layout/memo.h"

struct jf_memo jf_memo;

/* As jf_decode(), and remember the answer. */
void jf_memo_learn(struct jf_memo *memo, const u8 *text, u32 room, struct jf_op *op)
{
	u32 head = 0, i;

	jf_decode(text, room, op);
	/* Whether these are what they seem can depend on the bytes after the head. */
	if (op->flow == JF_INVALID || op->flow == JF_TRAP || op->head_size > JF_MAX_HEAD)
		return;
	for (i = 0; i < op->head_size; i++)
		head |= (u32)text[i] << 8 * i;
	WRITE_ONCE(*jf_memo_slot(memo, head), (u64)op->bits << 32 | head);
}
