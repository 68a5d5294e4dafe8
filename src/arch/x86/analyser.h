/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/layout.h>. */
#ifndef _JF_ARCH_X86_ANALYSER_H
#define _JF_ARCH_X86_ANALYSER_H

#include <jitframe/layout.h>

#include "decode.h"
#include "layout/layout.h"

/* state.c */

/* Places on the stack are depths: positive distances below the CFA. */
#define JF_LOST		0	/* no known place */
#define JF_CALLERS	(-1)	/* rbp is still the caller's */
#define JF_IN_DX	(-2)	/* the frame pointer is in rdx, and about to be loaded */

#define JF_NR_SAVES	2

/* What is proven about the stack before one instruction. */
struct jf_state {
	s16 sp;			/* where rsp points */
	s16 bp;			/* where rbp points */
	s16 saves[JF_NR_SAVES];	/* the first and the latest copy of the caller's rbp */
	u8 bp_copy;		/* a register that the last instruction copied it to */
	u8 reason;		/* why something was first lost */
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

/* A load or a store of a local variable: through the frame pointer, below the saves. */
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

/* False only if jf_state_apply() would do nothing. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	if (state->bp_copy != JF_NO_REG || state->bp == JF_IN_DX)
		return true;
	return op->effect && !jf_is_local_access(state, op);
}

#define JF_STATE_FIELDS	5

#define JF_PATCH_SIZE	5	/* of the sites that the kernel patches in BPF code */
#define JF_INT3		0xcc
#define JF_NOP		0x90

static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op)
{
	/* In BPF code, a reachable int3 is a site that text_poke_bp() is patching. */
	if (unlikely(*text == JF_INT3) && jf_code_is_bpf(code) && room >= JF_PATCH_SIZE)
		*op = (struct jf_op){ .length = JF_PATCH_SIZE };
	else
		jf_memo_decode(&jf_memo, text, room, op);
}

static inline s64 jf_branch_target(u32 offset, const struct jf_op *op)
{
	return (s64)offset + op->length + op->value;
}

/* Any other 5-byte jump comes after the epilogue, and goes to a return thunk. */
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

/* FineIBT's check jumps over an ENDBR that has been made a nop. */
static inline u32 jf_padding_size(const u8 *text, u32 room)
{
	if (room >= 4 && (!__builtin_memcmp(text, "\x66\x0f\x1f\x00", 4) ||
			  !__builtin_memcmp(text, "\x0f\x1f\x40\xd6", 4)))
		return 4;
	return *text == JF_INT3 || *text == JF_NOP;
}

#define JF_ENTRY_FINDING	JF_ON_STACK
#define JF_SITE_SIZE		5

static inline bool jf_is_in_veneer(const u8 *at, const u8 *start, const u8 *end)
{
	return false;
}

/* x86-64's side of <arch/compiled.h>. */
#define JF_TRACED_PREFIX	0

bool jf_is_return_thunk(const u8 *at);
bool jf_is_called_without_frame(const u8 *callee);

#endif /* _JF_ARCH_X86_ANALYSER_H */
