/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_DECODE_H
#define _JF_DECODE_H

#include <linux/types.h>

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

/* Where execution goes next. */
enum jf_flow {
	JF_NEXT,
	JF_CALL,	/* to value, from the instruction's end */
	JF_JUMP,	/* likewise */
	JF_BRANCH,	/* likewise, or to the next instruction */
	JF_CALL_INDIRECT,
	JF_LEAVES,	/* a return or an indirect jump */
	JF_TRAP,
	JF_INVALID,
};

struct jf_op {
	s64 value;
	u8 length;
	u8 effect;
	u8 flow;
	u8 dst;
	u8 src;
	u8 width;
	bool clobbers_sp;
	bool clobbers_bp;
};

/* Where an op's value is in its instruction. */
struct jf_shape {
	u8 head_size;	/* the value follows this many bytes */
	u8 value_size;
	bool negated;
};

void jf_decode(const u8 *text, u32 room, struct jf_op *op, struct jf_shape *shape);
void jf_decode_memo(const u8 *text, u32 room, struct jf_op *op);

#endif /* _JF_DECODE_H */
