/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_ARCH_ARM64_LAYOUT_DECODE_H
#define _JF_ARCH_ARM64_LAYOUT_DECODE_H

#include <linux/types.h>

#include "layout/flow.h"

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

#endif /* _JF_ARCH_ARM64_LAYOUT_DECODE_H */
