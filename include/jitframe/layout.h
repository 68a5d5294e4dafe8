/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How jitframe describes the stack of generated code.  A region, which is one range of such code,
 * has an array of rows.  Like an ORC entry, each row says for a run of instructions how to find the
 * return address and the caller's frame pointer.
 *
 * This header also builds in user space, so it must stay plain C.
 */
#ifndef _JITFRAME_LAYOUT_H
#define _JITFRAME_LAYOUT_H

#include <linux/types.h>

#define JITFRAME_MAX_SIZE	(1U << 28)	/* most bytes of code in a region */
#define JITFRAME_MAX_ROWS	16384		/* most rows in a region */
#define JITFRAME_MAX_FRAME	16384		/* most bytes in a frame: a whole kernel stack */

/**
 * enum jitframe_base - the register from which a row finds the CFA
 * @JITFRAME_UNKNOWN: the row is unknown; the kernel unwinds as it would without jitframe
 * @JITFRAME_SP: the stack pointer
 * @JITFRAME_BP: the frame pointer: rbp, or x29
 * @JITFRAME_DX: x86's rdx.  Such a row works only in a frame that an exception
 *	interrupted, because the unwinder has rdx only there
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
 * @JITFRAME_NOT_CODE: the bytes are padding or data.  Such rows don't stop debugfs from
 *	listing the region's layout as "exact"
 * @JITFRAME_PENDING: the code hasn't been written yet, or hasn't been analysed yet
 * @JITFRAME_UNREACHED: no path from the first instruction leads here
 * @JITFRAME_CONFLICT: paths meet with different stack states
 * @JITFRAME_SP_LOST: sp was changed by an unknown amount, with no frame pointer
 * @JITFRAME_BP_LOST: the frame pointer was overwritten, and no saved copy is known
 * @JITFRAME_BAD_DEPTH: sp rose above its value at entry, or the frame is too large
 * @JITFRAME_BAD_INSN: an instruction can't be decoded or followed
 * @JITFRAME_BAD_EXIT: the code returns or jumps away with its frame in place
 * @JITFRAME_OVERLAP: a branch leads into the middle of an instruction
 * @JITFRAME_TOO_COMPLEX: there are too many stack states or rows
 * @JITFRAME_RA_LOST: on arm64, the return address is neither in a frame record nor
 *	in x9, x10 or x30
 *
 * %JITFRAME_BAD_INSN, %JITFRAME_BAD_EXIT, %JITFRAME_OVERLAP and %JITFRAME_TOO_COMPLEX
 * make the whole region unknown.  The analysis has lost track of a path, and that path
 * might rejoin the code at any instruction, with any stack state.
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
 * @JITFRAME_ROW_NO_CALL: the instruction before the row's first is not a call.  If
 *	the unwinder finds the row's first address on a stack, a thunk has put it there
 *	as the target of a jump.  This row then applies, and not the preceding row as
 *	for a return address
 * @JITFRAME_ROW_DETOUR: the code was entered by a jump from the address in
 *	&jitframe_desc.origin, and not by a call.  There is no return address, and the
 *	CFA is the stack pointer at the time of that jump
 * @JITFRAME_ROW_COPY: only together with @JITFRAME_ROW_DETOUR: the row's code is a
 *	copy of the instructions at the origin, as a kprobe makes.  Byte n of the row
 *	is unwound as if it were at the origin plus n
 * @JITFRAME_ROW_RA_X10: on arm64, a return address is in x10
 * @JITFRAME_ROW_RA_X30: on arm64, a return address is in x30, the link register
 * @JITFRAME_ROW_RA_X9: on arm64, a return address is in x9
 *
 * On arm64, a trampoline that is called from a function's ftrace site holds two return
 * addresses: its own, which leads into the traced function, and the traced function's,
 * which leads into that function's caller.  From the innermost, the return addresses
 * of a row are those in x10, x30 and x9, in that order, and then those in frame
 * records.  Any of them may carry a pointer authentication code.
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
 * @offset: the offset in the region of the first instruction that the row applies to.
 *	A row describes the stack as it is before the instruction runs
 * @cfa: the CFA is this many bytes above the value of the register that @base names
 * @bp: the caller's frame pointer is saved at CFA + @bp; 0 if it is still in its register
 * @base: an &enum jitframe_base
 * @flags: &enum jitframe_row_flags
 * @reason: an &enum jitframe_reason, if @base is %JITFRAME_UNKNOWN
 *
 * On arm64, a row based on %JITFRAME_SP has x29 unchanged, and its return address
 * in a register.  In a row based on %JITFRAME_BP, x29 points to a frame record.
 * CFA + @bp is the address of that record or, if the code has pushed two records, of
 * the outer record, which lies just above it.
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
 *	the function; and the registers that it has saved on the stack are overwritten
 *	only by stores at a constant offset from the stack pointer or the frame pointer
 * @JITFRAME_CODE_THEN_DATA: like @JITFRAME_CODE_PLAIN, but the bytes after the last
 *	reachable instruction are data
 * @JITFRAME_CODE_BPF_PROG: output of the BPF JIT.  All of it is code, and its jumps
 *	may be patched.  Execution may enter past the first byte, as a tail call does,
 *	but only with the program's frame already set up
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
