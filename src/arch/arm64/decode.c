// SPDX-License-Identifier: GPL-2.0
/*
 * Reduce an A64 instruction to a struct jf_op, which says what it does to the registers, the stack
 * and the flow of control.  An instruction that this file doesn't know, such as any of SVE's, is
 * reported as JF_INVALID.
 */
#include "decode.h"

/* x0 to x17, which a callee or the firmware may change. */
#define SCRATCH		0x3ffffU

/*
 * How a load or a store treats its base register.  The values are those of the two-bit field in the
 * instruction.  Neither OFFSET nor UNCHANGED writes the base register back.
 */
enum indexing { OFFSET, POST_INDEX, UNCHANGED, PRE_INDEX };

static u32 field(u32 word, unsigned int low, unsigned int bits)
{
	return word >> low & ((1U << bits) - 1);
}

static s32 signed_field(u32 word, unsigned int low, unsigned int bits)
{
	return (s32)(word << (32 - low - bits)) >> (32 - bits);
}

/*
 * Register number 31 means sp in some operand fields, and the zero register in the others.  These
 * two functions read the 5-bit field at bit @low of @word, one for each meaning.
 */
static u8 register_or_sp(u32 word, unsigned int low)
{
	return field(word, low, 5);
}

static u8 register_or_zero(u32 word, unsigned int low)
{
	return field(word, low, 5) == JF_SP ? JF_NO_REG : field(word, low, 5);
}

static void write_result(u32 word, bool may_be_sp, struct jf_op *op)
{
	op->clobbers |= JF_SET(may_be_sp ? register_or_sp(word, 0) : register_or_zero(word, 0));
}

static void move(struct jf_op *op, u8 reg, u8 base, s32 value)
{
	op->effect = JF_MOVE;
	op->reg = reg;
	op->base = base;
	op->value = value;
}

static void decode_immediate(u32 word, struct jf_op *op)
{
	bool sets_flags = field(word, 29, 1);
	s32 value = field(word, 10, 12) << 12 * field(word, 22, 1);

	switch (field(word, 23, 3)) {
	case 2:		/* add, sub */
		write_result(word, !sets_flags, op);
		if (!sets_flags && field(word, 31, 1))
			move(op, register_or_sp(word, 0), register_or_sp(word, 5),
			     field(word, 30, 1) ? -value : value);
		break;
	case 3:		/* addg, subg; min, max */
		write_result(word, true, op);
		break;
	case 4:		/* logical operations; of these, only ands can't write sp */
		write_result(word, field(word, 29, 2) != 3, op);
		break;
	default:
		write_result(word, false, op);
	}
}

static void decode_register(u32 word, struct jf_op *op)
{
	/* ccmp and ccmn write no register: their low bits hold condition flags, and not Rd. */
	if ((word & 0x1fe00000) == 0x1a400000)
		return;
	write_result(word, (word & 0x3f200000) == 0x0b200000 ||		/* add, sub: extended */
			   (word & 0xffe0fc00) == 0x9ac01000 ||		/* irg */
			   (word & 0xbfe0e000) == 0x9a002000, op);	/* addpt, subpt */
	if ((word & 0xffe0ffe0) == 0xaa0003e0)
		move(op, register_or_zero(word, 0), register_or_zero(word, 16), 0);
}

static void branch(struct jf_op *op, enum jf_flow flow, s32 instructions)
{
	op->flow = flow;
	op->value = instructions * JF_INSN_SIZE;
	if (flow == JF_CALL || flow == JF_CALL_INDIRECT)
		op->clobbers = SCRATCH | JF_SET(JF_LR);
}

/* Classify a branch to a register.  Forms with pointer authentication count as the plain ones. */
static enum jf_flow flow_through_register(u32 word)
{
	switch (field(word, 21, 4)) {
	case 0:		/* br */
	case 8:
	case 2:		/* ret */
		return JF_LEAVES;
	case 1:		/* blr */
	case 9:
		return JF_CALL_INDIRECT;
	}
	return JF_INVALID;
}

/*
 * Decode a system instruction.  That class includes hints such as paciasp and autiasp.  Those two
 * modify x30, but it still holds the return address, so they count as writing nothing.
 */
static void decode_system(u32 word, struct jf_op *op)
{
	if ((word & 0xfffff0ff) == 0xd50040bf || (word & 0xffffffe0) == 0xd5184200)
		op->flow = JF_INVALID;		/* a write to SPSel switches stacks */
	else if (field(word, 21, 1))
		write_result(word, false, op);
}

static void decode_control(u32 word, struct jf_op *op)
{
	if ((word & 0x7c000000) == 0x14000000)
		branch(op, field(word, 31, 1) ? JF_CALL : JF_JUMP, signed_field(word, 0, 26));
	else if ((word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54)	/* cbz, b.cond */
		branch(op, JF_BRANCH, signed_field(word, 5, 19));
	else if ((word & 0x7e000000) == 0x36000000)				/* tbz */
		branch(op, JF_BRANCH, signed_field(word, 5, 14));
	else if ((word & 0xfe000000) == 0xd6000000)
		branch(op, flow_through_register(word), 0);
	else if ((word & 0xffe0001f) == 0xd4200000)				/* brk */
		op->flow = JF_TRAP;
	else if ((word & 0xffe0001e) == 0xd4000002)				/* hvc, smc */
		op->clobbers = SCRATCH;
	else if ((word & 0xffc00000) == 0xd5000000)
		decode_system(word, op);
	else
		op->flow = JF_INVALID;
}

static void access(u32 word, bool loads, enum indexing indexing, s32 offset, struct jf_op *op)
{
	op->effect = loads ? JF_LOAD : JF_STORE;
	op->base = register_or_sp(word, 5);
	op->value = indexing == POST_INDEX ? 0 : offset;
	op->step = indexing == POST_INDEX || indexing == PRE_INDEX ? offset : 0;
}

static void decode_pair(u32 word, struct jf_op *op)
{
	const bool simd = field(word, 26, 1), loads = field(word, 22, 1);
	const unsigned int type = field(word, 30, 2);
	unsigned int size = simd ? 4 << type : 4 << type / 2;

	if (type == 3)
		op->flow = JF_INVALID;
	if (type == 1 && !simd && !loads)	/* stgp */
		size = 16;
	access(word, loads, field(word, 23, 2), signed_field(word, 15, 7) * (s32)size, op);
	op->width = 2 * size;
	if (simd)
		return;
	if (loads)
		op->clobbers = JF_SET(register_or_zero(word, 0)) |
			       JF_SET(register_or_zero(word, 10));
	if (type == 2 && field(word, 0, 5) == JF_FP && field(word, 10, 5) != JF_FP)
		op->reg = register_or_zero(word, 10);
}

/*
 * Decode an atomic memory operation, as a store at its base register that also writes a result
 * register.  The encodings in this group after swp and ldapr include 64-byte transfers, so reject
 * them.
 */
static void decode_atomic(u32 word, struct jf_op *op)
{
	if (field(word, 15, 1) && field(word, 12, 2))
		op->flow = JF_INVALID;
	access(word, false, OFFSET, 0, op);
	write_result(word, false, op);
}

/*
 * Decode a load or a store of one register.  A form whose offset is in a register is given no
 * effect beyond the register that it loads, because its address is unknown.
 */
static void decode_single(u32 word, struct jf_op *op)
{
	const unsigned int size = field(word, 30, 2), type = field(word, 22, 2);
	const bool simd = field(word, 26, 1), loads = simd ? type & 1 : type;
	const bool prefetches = size == 3 && type == 2;

	op->width = simd && type & 2 ? 16 : 1 << size;
	if (loads && !simd && !prefetches)
		write_result(word, false, op);

	if (field(word, 24, 1))
		access(word, loads, OFFSET, field(word, 10, 12) * op->width, op);
	else if (!field(word, 21, 1))
		access(word, loads, field(word, 10, 2), signed_field(word, 12, 9), op);
	else if (!field(word, 10, 2))
		decode_atomic(word, op);
	else if (field(word, 10, 1))	/* ldraa, ldrab */
		op->flow = JF_INVALID;
}

/*
 * Decode an exclusive or ordered access, or cas.  To be safe, assume that each of these stores 16
 * bytes and writes every data register that it names.
 */
static void decode_exclusive(u32 word, struct jf_op *op)
{
	const bool compares_pair = (word & 0x80a00000) == 0x00200000;

	access(word, false, OFFSET, 0, op);
	op->width = 16;
	op->clobbers = JF_SET(register_or_zero(word, 0)) | JF_SET(register_or_zero(word, 10)) |
		       JF_SET(register_or_zero(word, 16));
	if (compares_pair)
		op->clobbers |= JF_SET(register_or_zero(word | 1 << 16, 16));
}

static void decode_memory(u32 word, struct jf_op *op)
{
	if ((word & 0x38000000) == 0x38000000 && !field(word, 25, 1)) {
		decode_single(word, op);
	} else if ((word & 0x38000000) == 0x28000000) {
		decode_pair(word, op);
	} else if ((word & 0x3f000000) == 0x08000000) {
		decode_exclusive(word, op);
	} else if ((word & 0x3f200c00) == 0x19000000) {		/* ldapur, stlur */
		access(word, field(word, 22, 2), OFFSET, signed_field(word, 12, 9), op);
		op->width = 1 << field(word, 30, 2);
		write_result(word, false, op);
	} else if ((word & 0x3b000000) == 0x18000000) {		/* ldr of a literal */
		write_result(word, false, op);
	} else {
		op->flow = JF_INVALID;
	}
}

void jf_decode(u32 word, struct jf_op *op)
{
	*op = (struct jf_op){ .length = JF_INSN_SIZE, .base = JF_NO_REG, .reg = JF_NO_REG };

	if ((word & 0x1c000000) == 0x10000000)
		decode_immediate(word, op);
	else if ((word & 0x0e000000) == 0x0a000000)
		decode_register(word, op);
	else if ((word & 0x0a000000) == 0x08000000)
		decode_memory(word, op);
	else if ((word & 0x1c000000) == 0x14000000)
		decode_control(word, op);
	/* SIMD and FP: may write a general register */
	else if ((word & 0x0e000000) == 0x0e000000)
		write_result(word, false, op);
	else
		op->flow = word >> 16 ? JF_INVALID : JF_TRAP;	/* udf */
}
