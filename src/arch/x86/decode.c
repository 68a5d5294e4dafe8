// SPDX-License-Identifier: GPL-2.0
/*
 * Reduce an x86-64 instruction to a struct jf_op, which says what it does to rsp, rbp, the stack
 * and the flow of control.  The kernel's insn_decode() splits the instruction into its fields.  To
 * be safe, an opcode that this file doesn't list is assumed to write every operand that it names.
 */
#include "decode.h"
#include "insn.h"

#define TWO_BYTE	0x100	/* added to an opcode that follows 0x0f */
#define OTHER_MAP	0x200
#define WIDEST_STORE	6	/* log2 of the widest store, 64 bytes */

/* Values of ModRM.reg that select the operation of opcodes 0x81 and 0x83. */
#define ADD		0
#define SUB		5

#define PREFIX_FS	0x64
#define PREFIX_GS	0x65
#define PREFIX_16_BIT	0x66

/* The flags that writes_of() returns, which say what an opcode writes. */
#define WRITES_REG	1	/* the operand that ModRM.reg names */
#define WRITES_RM	2	/* the operand that ModRM.rm names */
#define ONE_BYTE	4	/* the operand is one byte wide */
#define UNLISTED	8	/* assume the widest store, and a write to VEX.vvvv's register */

struct operands {
	const struct insn *insn;
	unsigned int opcode;
	u8 group;	/* ModRM.reg as an extension of the opcode */
	u8 reg;
	u8 rm;		/* the register that ModRM.rm names; JF_NO_REG if it names memory */
	u8 base;	/* rsp or rbp, if the operand is memory at a constant offset from it */
	bool wide;
};

static unsigned int opcode_of(const struct insn *insn)
{
	if (insn->vex_prefix.nbytes || insn->opcode.nbytes > 2)
		return OTHER_MAP;
	if (insn->opcode.nbytes == 2)
		return TWO_BYTE + insn->opcode.bytes[1];
	return insn->opcode.bytes[0];
}

/* Return the REX prefix.  With a VEX prefix, return the R, X and B bits that it stores inverted. */
static u8 rex_of(const struct insn *insn)
{
	if (!insn->vex_prefix.nbytes)
		return insn->rex_prefix.bytes[0];
	return (~insn->vex_prefix.bytes[1] >> 5) & (insn->vex_prefix.nbytes == 2 ? 4 : 7);
}

static bool has_prefix(const struct insn *insn, u8 prefix)
{
	const u8 *bytes = insn->prefixes.bytes;

	return bytes[0] == prefix || bytes[1] == prefix || bytes[2] == prefix || bytes[3] == prefix;
}

static void read_operands(const struct insn *insn, struct operands *o)
{
	u8 modrm = insn->modrm.bytes[0], sib = insn->sib.bytes[0], rex = rex_of(insn);
	u8 rm = X86_MODRM_RM(modrm);

	o->insn = insn;
	o->opcode = opcode_of(insn);
	o->wide = insn->opnd_bytes == 8;
	o->group = X86_MODRM_REG(modrm);
	o->reg = JF_NO_REG;
	o->rm = JF_NO_REG;
	o->base = JF_NO_REG;
	if (!insn->modrm.nbytes)
		return;

	o->reg = o->group + (X86_REX_R(rex) ? 8 : 0);
	if (X86_MODRM_MOD(modrm) == 3) {
		o->rm = rm + (X86_REX_B(rex) ? 8 : 0);
		return;
	}
	if (insn->sib.nbytes) {
		if (X86_SIB_INDEX(sib) != JF_SP || X86_REX_X(rex))
			return;
		rm = X86_SIB_BASE(sib);
	}
	if (X86_REX_B(rex) || insn->addr_bytes != 8 || has_prefix(insn, PREFIX_FS) ||
	    has_prefix(insn, PREFIX_GS))
		return;
	if (rm == JF_SP || (rm == JF_BP && X86_MODRM_MOD(modrm)))
		o->base = rm;
}

static unsigned int writes_of(const struct operands *o)
{
	unsigned int size = o->opcode & 1 ? 0 : ONE_BYTE;

	switch (o->opcode) {
	case 0x00 ... 0x37:			/* arithmetic */
		return (o->opcode & 2 ? WRITES_REG : WRITES_RM) | size;
	case 0x80 ... 0x83:			/* arithmetic with an immediate; /7 is cmp */
		return o->group == 7 ? 0 : WRITES_RM | size;
	case 0xf6 ... 0xf7:			/* /2 not, /3 neg */
		return o->group == 2 || o->group == 3 ? WRITES_RM | size : 0;
	case 0x88 ... 0x89:			/* mov */
	case 0xc6 ... 0xc7:
	case 0xc0 ... 0xc1:			/* shifts */
	case 0xd0 ... 0xd3:
	case 0xfe ... 0xff:			/* inc, dec */
	case TWO_BYTE + 0xb0 ... TWO_BYTE + 0xb1:	/* cmpxchg */
		return WRITES_RM | size;
	case 0x86 ... 0x87:			/* xchg */
	case TWO_BYTE + 0xc0 ... TWO_BYTE + 0xc1:	/* xadd */
		return WRITES_REG | WRITES_RM | size;
	case TWO_BYTE + 0x90 ... TWO_BYTE + 0x9f:	/* setcc */
		return WRITES_RM | ONE_BYTE;
	case 0x8a:				/* mov */
		return WRITES_REG | ONE_BYTE;
	case 0x63:				/* movslq */
	case 0x69:				/* imul */
	case 0x6b:
	case TWO_BYTE + 0xaf:
	case 0x8b:				/* mov */
	case 0x8d:				/* lea */
	case TWO_BYTE + 0x40 ... TWO_BYTE + 0x4f:	/* cmov */
	case TWO_BYTE + 0xb6 ... TWO_BYTE + 0xb8:	/* movz, popcnt */
	case TWO_BYTE + 0xbc ... TWO_BYTE + 0xbf:	/* bsf, bsr, movs */
		return WRITES_REG;
	case 0x38 ... 0x3b:			/* cmp */
	case 0x84 ... 0x85:			/* test */
	case TWO_BYTE + 0x0d:			/* prefetch */
	case TWO_BYTE + 0x18:
	case TWO_BYTE + 0x1f:			/* nop */
		return 0;
	case TWO_BYTE + 0x1e:			/* endbr and other hints */
	case TWO_BYTE + 0xae:			/* fences */
	case TWO_BYTE + 0xba:			/* bit tests */
		return WRITES_RM | UNLISTED;
	}
	return WRITES_REG | WRITES_RM | UNLISTED;
}

static bool is_sp_or_bp(u8 reg)
{
	return reg == JF_SP || reg == JF_BP;
}

static void clobber(struct jf_op *op, u8 reg)
{
	op->clobbers_sp |= reg == JF_SP;
	op->clobbers_bp |= reg == JF_BP;
	if (op->effect == JF_NOTHING && is_sp_or_bp(reg))
		op->effect = JF_CLOBBER;
}

/*
 * Record that the instruction writes the register operand @reg.  In a one-byte operand with no REX
 * prefix, register numbers 4 and 5 mean ah and ch, so rsp and rbp are not affected.
 */
static void clobber_operand(const struct operands *o, struct jf_op *op, u8 reg, bool one_byte)
{
	if (!one_byte || o->insn->rex_prefix.nbytes)
		clobber(op, reg);
}

static void set_effect(struct jf_op *op, enum jf_effect effect, u8 dst, u8 src, s64 value)
{
	op->effect = effect;
	op->dst = dst;
	op->src = src;
	op->value = value;
}

/* Is @insn shlx, shrx, sarx or bextr?  These write only the register that ModRM.reg names. */
static bool is_vex_shift(const struct insn *insn)
{
	return insn->vex_prefix.bytes[0] == 0xc4 && (insn->vex_prefix.bytes[1] & 0x1f) == 2 &&
	       insn->opcode.bytes[0] == 0xf7;
}

static void decode_generic(const struct operands *o, struct jf_op *op)
{
	const struct insn *insn = o->insn;
	unsigned int writes = is_vex_shift(insn) ? WRITES_REG : writes_of(o);

	if ((writes & WRITES_RM) && o->base != JF_NO_REG) {
		set_effect(op, JF_STORE, o->base, JF_NO_REG, insn->displacement.value);
		if (writes & UNLISTED)
			op->width_order = WIDEST_STORE;
		else
			op->width_order = writes & ONE_BYTE ? 0 : __builtin_ctz(insn->opnd_bytes);
	}
	if (writes & WRITES_RM)
		clobber_operand(o, op, o->rm, writes & ONE_BYTE);
	if (writes & WRITES_REG)
		clobber_operand(o, op, o->reg, writes & ONE_BYTE);
	if ((writes & UNLISTED) && insn->vex_prefix.nbytes) {
		u8 vvvv = insn->vex_prefix.bytes[insn->vex_prefix.nbytes == 2 ? 1 : 2];

		clobber(op, (~vvvv >> 3) & 0xf);
	}
}

/*
 * Decode a 64-bit mov, lea, add or sub that involves rsp or rbp, and whose result the analyser can
 * track exactly.  Returns false for any other instruction.
 */
static bool decode_move(const struct operands *o, struct jf_op *op)
{
	s32 disp = o->insn->displacement.value, imm = o->insn->immediate.value;

	if (!o->wide || (o->base == JF_NO_REG && !is_sp_or_bp(o->reg) && !is_sp_or_bp(o->rm)))
		return false;

	if (o->opcode == 0x89 && o->rm != JF_NO_REG)
		set_effect(op, JF_MOVE, o->rm, o->reg, 0);
	else if (o->opcode == 0x8b && o->rm != JF_NO_REG)
		set_effect(op, JF_MOVE, o->reg, o->rm, 0);
	else if (o->opcode == 0x89 && o->base != JF_NO_REG)
		set_effect(op, JF_STORE, o->base, o->reg, disp);
	else if (o->opcode == 0x8b && o->base != JF_NO_REG)
		set_effect(op, JF_LOAD, o->reg, o->base, disp);
	else if (o->opcode == 0x8d && o->base != JF_NO_REG)
		set_effect(op, JF_MOVE, o->reg, o->base, disp);
	else if ((o->opcode != 0x81 && o->opcode != 0x83) || !is_sp_or_bp(o->rm))
		return false;
	else if (o->group == ADD)
		set_effect(op, JF_MOVE, o->rm, o->rm, imm);
	else if (o->group == SUB)
		set_effect(op, JF_MOVE, o->rm, o->rm, -(s64)imm);
	else
		return false;

	op->width_order = 3;
	return true;
}

/*
 * Decode the instructions whose effect doesn't show in their ModRM operands: pushes and pops,
 * transfers of control, those with a register number in the opcode, and those that the analyser
 * rejects as JF_INVALID.  Returns false for any other instruction.
 */
static bool decode_implicit(const struct operands *o, struct jf_op *op)
{
	u8 reg = (o->opcode & 7) + (X86_REX_B(o->insn->rex_prefix.bytes[0]) ? 8 : 0);
	u8 modrm = o->insn->modrm.bytes[0];
	s32 imm = o->insn->immediate.value;

	switch (o->opcode) {
	case 0x50 ... 0x57:
		set_effect(op, JF_PUSH, JF_NO_REG, reg, 0);
		break;
	case 0x58 ... 0x5f:
		set_effect(op, JF_POP, reg, JF_NO_REG, 0);
		break;
	case 0x68:				/* push $imm */
	case 0x6a:
	case 0x9c:				/* pushf */
		set_effect(op, JF_PUSH, JF_NO_REG, JF_NO_REG, 0);
		break;
	case 0x8f:
		if (o->base != JF_NO_REG)
			op->flow = JF_INVALID;
		fallthrough;
	case 0x9d:				/* popf */
		set_effect(op, JF_POP, o->rm, JF_NO_REG, 0);
		break;
	case 0xc9:
		op->effect = JF_LEAVE;
		break;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:			/* loop, jrcxz */
	case TWO_BYTE + 0x80 ... TWO_BYTE + 0x8f:
		op->flow = JF_BRANCH;
		op->value = imm;
		break;
	case 0xe8:
	case 0xe9:
	case 0xeb:
		op->flow = o->opcode == 0xe8 ? JF_CALL : JF_JUMP;
		op->value = imm;
		break;
	case 0xc3:
		op->flow = JF_LEAVES;
		break;
	case 0xff:
		if (o->group < 2)
			return false;
		if (o->group == 6)
			set_effect(op, JF_PUSH, JF_NO_REG, o->rm, 0);
		else if (o->group == 2)
			op->flow = JF_CALL_INDIRECT;
		else
			op->flow = o->group == 4 ? JF_LEAVES : JF_INVALID;
		break;
	case 0xcc:				/* int3 */
	case TWO_BYTE + 0x0b:			/* ud2 */
		op->flow = JF_TRAP;
		break;
	case 0x90 ... 0x97:			/* xchg with rax */
	case 0xb0 ... 0xbf:			/* mov $imm */
	case TWO_BYTE + 0xc8 ... TWO_BYTE + 0xcf:	/* bswap */
		clobber_operand(o, op, reg, o->opcode >= 0xb0 && o->opcode <= 0xb7);
		return true;
	case 0xc7:				/* /7 is xbegin */
		if (o->group != 7)
			return false;
		op->flow = JF_INVALID;
		break;
	case TWO_BYTE + 0x01:			/* clac, stac and rdtscp are harmless */
		if (modrm != 0xca && modrm != 0xcb && modrm != 0xf9)
			op->flow = JF_INVALID;
		break;
	case 0xc2:				/* ret $imm */
	case 0xc8:				/* enter */
	case 0xca ... 0xcb:			/* lret */
	case 0xcd ... 0xcf:			/* int, iret */
	case TWO_BYTE + 0x00:			/* system instructions */
	case TWO_BYTE + 0x02 ... TWO_BYTE + 0x07:
	case TWO_BYTE + 0x20 ... TWO_BYTE + 0x23:
	case TWO_BYTE + 0x34 ... TWO_BYTE + 0x37:
	case TWO_BYTE + 0xaa:
	case TWO_BYTE + 0xa0 ... TWO_BYTE + 0xa1:	/* push and pop of fs and gs */
	case TWO_BYTE + 0xa8 ... TWO_BYTE + 0xa9:
		op->flow = JF_INVALID;
		break;
	default:
		return false;
	}
	/*
	 * With an operand-size prefix, a push or a pop moves rsp by 2 bytes, and a branch behaves
	 * differently on Intel and AMD.  Reject those forms.
	 */
	if (has_prefix(o->insn, PREFIX_16_BIT))
		op->flow = JF_INVALID;
	return true;
}

/* Record where op->value lies in the instruction's bytes, so that jf_memo_recall() can read it. */
static void locate_value(const struct operands *o, struct jf_op *op)
{
	const struct insn *insn = o->insn;
	bool branches = op->flow == JF_CALL || op->flow == JF_JUMP || op->flow == JF_BRANCH;
	bool addresses = op->effect == JF_MOVE || op->effect == JF_LOAD || op->effect == JF_STORE;
	u8 head_size = insn->length - insn->displacement.nbytes - insn->immediate1.nbytes -
		       insn->immediate2.nbytes;

	op->head_size = head_size < 7 ? head_size : 7;
	if (addresses && o->base != JF_NO_REG) {
		op->value_size = insn->displacement.nbytes;
	} else if (addresses || branches) {
		op->value_size = insn->immediate.nbytes;
		op->negated = addresses && o->group == SUB && o->opcode < 0x84;
	}
}

/* Decode the instruction at @text, of which @room bytes may be read. */
void jf_decode(const u8 *text, u32 room, struct jf_op *op)
{
	struct operands o;
	struct insn insn;

	*op = (struct jf_op){ .length = 1 };
	/* REX2 and EVEX can name more registers, and make two pushes in one. */
	if (jf_insn_decode(&insn, text, room < MAX_INSN_SIZE ? room : MAX_INSN_SIZE) ||
	    insn.rex_prefix.nbytes > 1 || insn.vex_prefix.nbytes > 3 ||
	    insn.emulate_prefix_size) {
		op->flow = JF_INVALID;
		return;
	}
	op->length = insn.length;
	read_operands(&insn, &o);
	if (!decode_implicit(&o, op) && !decode_move(&o, op))
		decode_generic(&o, op);
	locate_value(&o, op);
}

struct jf_memo jf_memo;

/*
 * Decode the instruction with jf_decode(), and store the result in @memo.  The key is the
 * instruction's head, which is its bytes up to any displacement or immediate.
 */
void jf_memo_learn(struct jf_memo *memo, const u8 *text, u32 room, struct jf_op *op)
{
	u32 head = 0, i;

	jf_decode(text, room, op);
	/*
	 * Don't store a head that is too long for an entry.  Don't store an invalid instruction or
	 * a trap either: that verdict can depend on the bytes after the head.
	 */
	if (op->flow == JF_INVALID || op->flow == JF_TRAP || op->head_size > JF_MAX_HEAD)
		return;
	for (i = 0; i < op->head_size; i++)
		head |= (u32)text[i] << 8 * i;
	WRITE_ONCE(*jf_memo_slot(memo, head), (u64)op->bits << 32 | head);
}
