/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_X86_LAYOUT_DECODE_H
#define _JF_ARCH_X86_LAYOUT_DECODE_H

#include <linux/types.h>

#include "layout/flow.h"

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

#endif /* _JF_ARCH_X86_LAYOUT_DECODE_H */
