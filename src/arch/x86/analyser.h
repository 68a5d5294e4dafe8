/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86-64's types and inline functions for the analyser, which derives unwind rows from machine
 * code.  <arch/layout.h> and <arch/compiled.h> document the functions that every CPU provides.
 */
#ifndef _JF_ARCH_X86_ANALYSER_H
#define _JF_ARCH_X86_ANALYSER_H

#include <jitframe/layout.h>

#include "decode.h"
#include "layout/layout.h"

/*
 * A place on the stack is given as a depth: its distance in bytes below the CFA, which is the value
 * that rsp will have after the return.  So the return address is at depth 8, and every real depth
 * is positive.  These special values can stand in place of a depth:
 */
#define JF_LOST		0	/* the value is unknown */
#define JF_CALLERS	(-1)	/* rbp still has the value that the caller left in it */
#define JF_IN_DX	(-2)	/* the frame pointer is in rdx, and is about to be moved to rbp */

#define JF_NR_SAVES	2

/* What is known about the stack just before one instruction runs. */
struct jf_state {
	s16 sp;			/* the depth that rsp points to, or JF_LOST */
	s16 bp;			/* the depth that rbp points to, or a special value */
	/* The depths of the first and the latest saved copy of the caller's rbp, or JF_LOST. */
	s16 saves[JF_NR_SAVES];
	/* The register to which the previous instruction copied the caller's rbp, or JF_NO_REG. */
	u8 bp_copy;
	u8 reason;		/* an enum jitframe_reason: why a field first became unknown */
};

extern const struct jf_state jf_state_at_entry, jf_state_in_bpf_body;

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b)
{
	return a->sp == b->sp && a->bp == b->bp && a->saves[0] == b->saves[0] &&
	       a->saves[1] == b->saves[1] && a->bp_copy == b->bp_copy;
}

/*
 * Is @op just a load or a store of a local variable?  That is an access relative to the frame
 * pointer, which lies wholly below the saved copies of the caller's rbp and writes neither rsp nor
 * rbp.  It can't change @state.
 */
static inline bool jf_is_local_access(const struct jf_state *state, const struct jf_op *op)
{
	s64 above = state->bp - op->value - (1 << op->width_order);

	if (state->bp <= 0 || above < state->saves[0] || above < state->saves[1] ||
	    op->clobbers_sp || op->clobbers_bp)
		return false;
	if (op->effect == JF_STORE)
		return op->dst == JF_BP;
	return op->effect == JF_LOAD && op->src == JF_BP && op->dst != JF_SP && op->dst != JF_BP;
}

/* A cheap test that returns false only if jf_state_apply() would leave @state as it is. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	if (state->bp_copy != JF_NO_REG || state->bp == JF_IN_DX)
		return true;
	return op->effect && !jf_is_local_access(state, op);
}

#define JF_STATE_FIELDS	5	/* sp, bp, the two saves and bp_copy */

#define JF_PATCH_SIZE	5	/* the size of the nops, calls and jumps that the kernel patches */
#define JF_INT3		0xcc
#define JF_NOP		0x90

static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op)
{
	/*
	 * The JIT emits no int3 that execution can reach.  So in BPF code, an int3 on a path is the
	 * first byte of a 5-byte instruction that text_poke_bp() is in the middle of patching.
	 * Treat all five bytes as a nop.
	 */
	if (unlikely(*text == JF_INT3) && jf_code_is_bpf(code) && room >= JF_PATCH_SIZE)
		*op = (struct jf_op){ .length = JF_PATCH_SIZE };
	else
		jf_memo_decode(&jf_memo, text, room, op);
}

static inline s64 jf_branch_target(u32 offset, const struct jf_op *op)
{
	return (s64)offset + op->length + op->value;
}

/*
 * The kernel patches 5-byte jumps at the entry of BPF code, and in its body, where rbp is the frame
 * pointer.  A 5-byte jump anywhere else follows the epilogue and goes to a return thunk, so it
 * never becomes a nop.
 */
static inline bool jf_is_patch_site(const struct jf_op *op, const struct jf_state *state,
				    bool at_entry)
{
	return op->length == JF_PATCH_SIZE && (at_entry || state->bp > 0);
}

static inline bool jf_is_trap(const u8 *text)
{
	return *text == JF_INT3;
}

static inline const struct jf_state *jf_entry_state(const u8 *text, u32 size,
						    enum jitframe_code code)
{
	return &jf_state_at_entry;
}

static inline const struct jf_state *jf_unreached_state(const u8 *text, u32 room)
{
	return jf_is_trap(text) ? NULL : &jf_state_in_bpf_body;
}

/*
 * Padding is an int3, a one-byte nop, or either of the 4-byte nops with which the kernel overwrites
 * an ENDBR.  FineIBT's check jumps over such a nop, so no path reaches it.
 */
static inline u32 jf_padding_size(const u8 *text, u32 room)
{
	if (room >= 4 && (!__builtin_memcmp(text, "\x66\x0f\x1f\x00", 4) ||
			  !__builtin_memcmp(text, "\x0f\x1f\x40\xd6", 4)))
		return 4;
	return *text == JF_INT3 || *text == JF_NOP;
}

/* The rest is for reading compiled code: see <arch/compiled.h>. */
#define JF_ENTRY_FINDING	JF_ON_STACK
#define JF_SITE_SIZE		5

static inline bool jf_is_in_veneer(const u8 *at, const u8 *start, const u8 *end)
{
	return false;
}

#define JF_TRACED_PREFIX	0

/* These are in unprobe.c. */
bool jf_is_return_thunk(const u8 *at);
bool jf_is_called_without_frame(const u8 *callee);

#endif /* _JF_ARCH_X86_ANALYSER_H */
