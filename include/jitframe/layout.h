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
 * @JITFRAME_BP: the frame pointer
 * @JITFRAME_DX: rdx, which is known only where the code was interrupted
 *
 * The CFA (canonical frame address) is the address just above the return
 * address: the caller's stack pointer after the return.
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
 * @JITFRAME_SP_LOST: rsp was changed by an unknown amount, with no frame pointer
 * @JITFRAME_BP_LOST: the caller's rbp is in no known place
 * @JITFRAME_BAD_DEPTH: rsp rose above the return address, or the frame is too large
 * @JITFRAME_BAD_INSN: an instruction can't be decoded or followed
 * @JITFRAME_BAD_EXIT: the code returns or jumps away with its frame in place
 * @JITFRAME_OVERLAP: a branch leads into the middle of an instruction
 * @JITFRAME_TOO_COMPLEX: there are too many stack states or rows
 *
 * The last four make the whole region unknown, since the code might then come
 * back anywhere, in any state.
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
};

/**
 * enum jitframe_row_flags - properties of a known row
 * @JITFRAME_ROW_NO_CALL: no call precedes the row's first instruction, so that
 *	address, found on a stack, is a jump's target and not a return address
 * @JITFRAME_ROW_DETOUR: the code was entered by a jump from the region's
 *	origin.  There is no return address, and the CFA is the origin's rsp
 * @JITFRAME_ROW_COPY: with @JITFRAME_ROW_DETOUR: the row's code is a copy of
 *	that at the origin, and each byte stands for the one that it copies
 */
enum jitframe_row_flags {
	JITFRAME_ROW_NO_CALL	= 1 << 0,
	JITFRAME_ROW_DETOUR	= 1 << 1,
	JITFRAME_ROW_COPY	= 1 << 2,
};

/**
 * struct jitframe_row - the stack's layout, from one offset to the next row's
 * @offset: of the first instruction that the row holds for, before it runs
 * @cfa: the CFA is this far above the value of @base
 * @bp: the caller's rbp is saved at CFA + @bp; 0 if it is still in rbp
 * @base: an &enum jitframe_base
 * @flags: &enum jitframe_row_flags
 * @reason: an &enum jitframe_reason, if @base is %JITFRAME_UNKNOWN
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
 *	its callees preserve rsp and rbp; an indirect jump leaves it; and only
 *	stores at a constant offset from rsp or rbp touch the saved rbp
 * @JITFRAME_CODE_THEN_DATA: the same, and the bytes after the last reachable
 *	instruction are data
 * @JITFRAME_CODE_BPF_PROG: output of the BPF JIT.  All of it is code, its 5-byte
 *	jumps may be patched, and it is entered elsewhere only with its frame made
 * @JITFRAME_CODE_BPF_TRAMPOLINE: a BPF trampoline.  Its 5-byte jumps may be
 *	patched, it may drop its return address, and data follows it
 */
enum jitframe_code {
	JITFRAME_CODE_PLAIN,
	JITFRAME_CODE_THEN_DATA,
	JITFRAME_CODE_BPF_PROG,
	JITFRAME_CODE_BPF_TRAMPOLINE,
};

#endif /* _JITFRAME_LAYOUT_H */
