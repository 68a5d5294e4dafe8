/* SPDX-License-Identifier: GPL-2.0 */
/* Macros that encode A64 instructions, for the tests' examples and generated functions. */
#ifndef _JFT_A64_H
#define _JFT_A64_H

#define FP	29
#define LR	30
#define SP	31

#define BITS(value, count, at)	(((unsigned int)(value) & ((1U << (count)) - 1)) << (at))

#define ADD(to, from, value)	(0x91000000 | (value) << 10 | (from) << 5 | (to))
#define SUB(to, from, value)	(0xd1000000 | (value) << 10 | (from) << 5 | (to))
#define MOV(to, from)		(0xaa0003e0 | (from) << 16 | (to))
#define MOVZ(to, value)		(0xd2800000 | (value) << 5 | (to))
#define SUB_X0_FROM_SP		0xcb2063ff

#define PAIR(first, second, base, offset) \
	(BITS((offset) / 8, 7, 15) | (second) << 10 | (base) << 5 | (first))
#define STP(...)		(0xa9000000 | PAIR(__VA_ARGS__))
#define LDP(...)		(0xa9400000 | PAIR(__VA_ARGS__))
#define PUSH_PAIR(first, second, size)	(0xa9800000 | PAIR(first, second, SP, -(size)))
#define POP_PAIR(first, second, size)	(0xa8c00000 | PAIR(first, second, SP, size))

#define SINGLE(reg, base, offset)	(BITS(offset, 9, 12) | (base) << 5 | (reg))
#define STUR(...)		(0xf8000000 | SINGLE(__VA_ARGS__))
#define STURB(...)		(0x38000000 | SINGLE(__VA_ARGS__))
#define STUR_Q(...)		(0x3c800000 | SINGLE(__VA_ARGS__))
#define LDUR(...)		(0xf8400000 | SINGLE(__VA_ARGS__))
#define PUSH_ONE(reg)		(0xf8000c00 | SINGLE(reg, SP, -16))
#define POP_ONE(reg)		(0xf8400400 | SINGLE(reg, SP, 16))

/* Branch distances count instructions, not bytes.  FAR leads outside any test's code. */
#define FAR			0x111111
#define B(distance)		(0x14000000 | BITS(distance, 26, 0))
#define BL(distance)		(0x94000000 | BITS(distance, 26, 0))
#define B_NE(distance)		(0x54000001 | BITS(distance, 19, 5))
#define CBZ(distance)		(0xb4000000 | BITS(distance, 19, 5))
#define TBZ(distance)		(0x36180000 | BITS(distance, 14, 5))
#define BR(reg)			(0xd61f0000 | (reg) << 5)
#define BLR(reg)		(0xd63f0000 | (reg) << 5)
#define RET(reg)		(0xd65f0000 | (reg) << 5)

#define NOP			0xd503201f
#define BRK			0xd4202000
#define BTI_JC			0xd50324df
#define PACIASP			0xd503233f
#define AUTIASP			0xd50323bf

#endif /* _JFT_A64_H */
