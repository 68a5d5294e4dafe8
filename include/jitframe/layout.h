/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How jitframe describes the stack of generated code.  Plain C: this header
 * also builds in user space.
 */
#ifndef _JITFRAME_LAYOUT_H
#define _JITFRAME_LAYOUT_H

#include <linux/types.h>

#define JITFRAME_MAX_SIZE	(1U << 28)	/* bytes of code in a region */
#define JITFRAME_MAX_ROWS	16384		/* rows in a region */
#define JITFRAME_MAX_FRAME	16384		/* bytes in a frame: a kernel stack */

/**
 * enum jitframe_base - the register from which a row finds the CFA
 * @JITFRAME_UNKNOWN: none; the kernel unwinds as it would without jitframe
 * @JITFRAME_SP: the stack pointer
 * @JITFRAME_BP: the frame pointer: rbp, or x29
 * @JITFRAME_DX: x86's rdx, which is known only where the code was interrupted
 *
 * The CFA (canonical frame address) is the caller's stack pointer after the
 * return.  On x86-64 the return address is the word below it.
 */
enum jitframe_base {
	JITFRAME_UNKNOWN,
	JITFRAME_SP,
	JITFRAME_BP,
	JITFRAME_DX,
};

/**
 * enum jitframe_reason - why a row is unknown
 * @JITFRAME_UNSPECIFIED: the owner didn't say
 * @JITFRAME_NOT_CODE: padding or data; a region with such rows is still exact
 * @JITFRAME_PENDING: the code isn't written, or not analysed, yet
 * @JITFRAME_UNREACHED: no path from the first instruction leads here
 * @JITFRAME_CONFLICT: paths meet with different stack states
 * @JITFRAME_SP_LOST: sp was changed by an unknown amount, with no frame pointer
 * @JITFRAME_BP_LOST: the caller's frame pointer is in no known place
 * @JITFRAME_BAD_DEPTH: sp rose above its value at entry, or the frame is too large
 * @JITFRAME_BAD_INSN: an instruction can't be decoded or followed
 * @JITFRAME_BAD_EXIT: the code returns or jumps away with its frame in place
 * @JITFRAME_OVERLAP: a branch leads into the middle of an instruction
 * @JITFRAME_TOO_COMPLEX: there are too many stack states or rows
 * @JITFRAME_RA_LOST: the return address is neither in a frame record nor in a
 *	register that a row can name
 *
 * The four from %JITFRAME_BAD_INSN on make the whole region unknown, since the
 * code might then come back anywhere, in any state.
 */
enum jitframe_reason {
	JITFRAME_UNSPECIFIED,
	JITFRAME_NOT_CODE,
	JITFRAME_PENDING,
	JITFRAME_UNREACHED,
	JITFRAME_CONFLICT,
	JITFRAME_SP_LOST,
	JITFRAME_BP_LOST,
	JITFRAME_BAD_DEPTH,
	JITFRAME_BAD_INSN,
	JITFRAME_BAD_EXIT,
	JITFRAME_OVERLAP,
	JITFRAME_TOO_COMPLEX,
	JITFRAME_RA_LOST,
};

/**
 * enum jitframe_row_flags - properties of a known row
 * @JITFRAME_ROW_NO_CALL: no call precedes the row's first instruction, so that
 *	address, found on a stack, is a jump's target and not a return address
 * @JITFRAME_ROW_DETOUR: the code was entered by a jump from the region's
 *	origin.  There is no return address, and the CFA is the origin's sp
 * @JITFRAME_ROW_COPY: with @JITFRAME_ROW_DETOUR: the row's code is a copy of
 *	that at the origin, and each byte stands for the one that it copies
 * @JITFRAME_ROW_RA_X10: on arm64, a return address is in x10
 * @JITFRAME_ROW_RA_X30: or in x30, the link register
 * @JITFRAME_ROW_RA_X9: or in x9
 *
 * On arm64, code that a function's tracing site called has two return addresses:
 * its own, and then that function's.  Those in registers come first, in the order
 * of these flags, and then those in frame records.  They may be signed.
 */
enum jitframe_row_flags {
	JITFRAME_ROW_NO_CALL	= 1 << 0,
	JITFRAME_ROW_DETOUR	= 1 << 1,
	JITFRAME_ROW_COPY	= 1 << 2,
	JITFRAME_ROW_RA_X10	= 1 << 3,
	JITFRAME_ROW_RA_X30	= 1 << 4,
	JITFRAME_ROW_RA_X9	= 1 << 5,
};

#define JITFRAME_ROW_RA_REGISTERS \
	(JITFRAME_ROW_RA_X10 | JITFRAME_ROW_RA_X30 | JITFRAME_ROW_RA_X9)

/**
 * struct jitframe_row - the stack's layout, from one offset to the next row's
 * @offset: of the first instruction that the row holds for, before it runs
 * @cfa: the CFA is this far above the value of @base
 * @bp: the caller's frame pointer is saved at CFA + @bp; 0 if it is unchanged
 * @base: an &enum jitframe_base
 * @flags: &enum jitframe_row_flags
 * @reason: an &enum jitframe_reason, if @base is %JITFRAME_UNKNOWN
 *
 * On arm64, a row based on %JITFRAME_SP has x29 unchanged, and its return address
 * in a register.  In one based on %JITFRAME_BP, x29 points to a frame record, and
 * CFA + @bp is that record, or a second one just above it.
 */
struct jitframe_row {
	__u32 offset;
	__s16 cfa;
	__s16 bp;
	__u8 base;
	__u8 flags;
	__u8 reason;
};

/**
 * enum jitframe_code - what may be assumed of code whose rows are derived
 * @JITFRAME_CODE_PLAIN: a function.  It is entered at its first byte by a call;
 *	its callees preserve the stack and frame pointers; an indirect jump leaves
 *	it; and only stores at a constant offset from those two touch what it saved
 * @JITFRAME_CODE_THEN_DATA: the same, and the bytes after the last reachable
 *	instruction are data
 * @JITFRAME_CODE_BPF_PROG: output of the BPF JIT.  All of it is code, its jumps
 *	may be patched, and its body is entered elsewhere only with its frame made
 * @JITFRAME_CODE_BPF_TRAMPOLINE: a BPF trampoline.  Its jumps may be
 *	patched, it may drop its return address, and data follows it
 */
enum jitframe_code {
	JITFRAME_CODE_PLAIN,
	JITFRAME_CODE_THEN_DATA,
	JITFRAME_CODE_BPF_PROG,
	JITFRAME_CODE_BPF_TRAMPOLINE,
};

#endif /* _JITFRAME_LAYOUT_H */
