/* SPDX-License-Identifier: GPL-2.0 */
/* arm64's side of <arch/layout.h>. */
#ifndef _JF_ARCH_ARM64_ANALYSER_H
#define _JF_ARCH_ARM64_ANALYSER_H

#include <jitframe/layout.h>

#include "decode.h"
#include "layout/layout.h"

/* state.c */

/* Places on the stack are depths: distances below the CFA. */
#define JF_LOST		(-1)	/* no known place */
#define JF_CALLERS	0	/* x29 is still the caller's */

/*
 * What is proven about the stack before one instruction.
 *
 * Code that a tracing site called has two return addresses.  The inner one leads to the traced
 * function, and the outer one to that function's caller.  Other code has only an outer one.
 */
struct jf_state {
	u32 outer, inner;	/* the registers that hold them */
	s16 sp;			/* where sp points */
	s16 fp;			/* where x29 points */
	s16 record;		/* the frame record of the caller's x29 and the outer one, or 0 */
	bool traced;		/* there is an inner one */
	bool inner_record;	/* just below that record is one of its address and the inner one */
	u8 reason;		/* why something was first lost */
};

extern const struct jf_state jf_state_at_entry, jf_state_after_site, jf_state_in_bpf_body;

void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b)
{
	return a->outer == b->outer && a->inner == b->inner && a->sp == b->sp && a->fp == b->fp &&
	       a->record == b->record && a->traced == b->traced &&
	       a->inner_record == b->inner_record;
}

/* False only if jf_state_apply() would do nothing. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	u32 followed = state->outer | state->inner | JF_SET(JF_FP) | JF_SET(JF_SP);

	return (op->clobbers | JF_SET(op->base)) & followed;
}

/* sp, x29, two records, and three registers for each return address. */
#define JF_STATE_FIELDS	10

static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op)
{
	/* Each of these pairs counts as one instruction. */
	const struct jf_op pair = { .length = 2 * JF_INSN_SIZE, .base = JF_NO_REG };

	if (room < JF_INSN_SIZE) {
		*op = (struct jf_op){ .length = 1, .flow = JF_INVALID, .base = JF_NO_REG };
	} else if (code == JITFRAME_CODE_BPF_PROG && jf_has_site(text, room, 0)) {
		/* However the site is patched, x30 is the return address again after it. */
		*op = pair;
	} else if (code == JITFRAME_CODE_BPF_TRAMPOLINE && jf_word(text) == JF_LINK_PAST &&
		   jf_has_word(text, room, JF_INSN_SIZE, JF_RET_X10)) {
		/* The call of the traced function, which has no landing pad after its site. */
		*op = pair;
		op->flow = JF_CALL_INDIRECT;
		op->clobbers = ~(JF_SET(JF_FP) | JF_SET(JF_SP));
	} else {
		jf_decode(jf_word(text), op);
	}
}

static inline s64 jf_branch_target(u32 offset, const struct jf_op *op)
{
	return (s64)offset + op->value;
}

/* A trampoline's nops become jumps over the programs that have gone. */
static inline bool jf_is_patch_site(const struct jf_op *op, const struct jf_state *state,
				    bool at_entry)
{
	return state->fp > 0;
}

static inline bool jf_is_trap(const u8 *text)
{
	return jf_word(text) == JF_FILLER;
}

static inline u32 jf_padding_size(const u8 *text, u32 room)
{
	if (room >= JF_INSN_SIZE && (jf_is_trap(text) || jf_word(text) == JF_NOP || !jf_word(text)))
		return JF_INSN_SIZE;
	return 0;
}

/* A struct_ops trampoline is called as any function is.  The others begin by saving x9. */
static inline const struct jf_state *jf_entry_state(const u8 *text, u32 size,
						    enum jitframe_code code)
{
	if (code == JITFRAME_CODE_BPF_TRAMPOLINE &&
	    jf_has_word(text, size, jf_skip_word(text, size, 0, JF_BTI_JC), JF_PUSH_TRACED))
		return &jf_state_after_site;
	return &jf_state_at_entry;
}

/*
 * The site goes through the PLT to a trampoline that is far away.  If it jumps there instead, to a
 * replacement, the two return addresses are one and the same.  A nop may align the PLT.
 */
static inline const struct jf_state *jf_unreached_state(const u8 *text, u32 room)
{
	if (jf_has_plt(text, room, 0))
		return &jf_state_after_site;
	if (jf_has_word(text, room, 0, JF_FILLER) ||
	    (jf_has_word(text, room, 0, JF_NOP) && jf_has_plt(text, room, JF_INSN_SIZE)))
		return NULL;
	return &jf_state_in_bpf_body;
}

#define JF_ENTRY_FINDING	JF_IN_LINK
#define JF_SITE_SIZE		JF_INSN_SIZE

/* An entry of a module's PLT is "adrp x16", "add x16, x16" and "br x16". */
static inline bool jf_is_in_veneer(const u8 *at, const u8 *start, const u8 *end)
{
	const u8 *first;

	for (first = at; first >= start && at - first < 3 * JF_INSN_SIZE; first -= JF_INSN_SIZE)
		if (end - first >= 3 * JF_INSN_SIZE &&
		    (jf_word(first) & 0x9f00001f) == 0x90000010 &&
		    (jf_word(first + JF_INSN_SIZE) & 0xffc003ff) == 0x91000210 &&
		    jf_word(first + 2 * JF_INSN_SIZE) == 0xd61f0200)
			return true;
	return false;
}

/* arm64's side of <arch/compiled.h>. */

/* The address of its ftrace_ops. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
#define JF_TRACED_PREFIX	8
#else
#define JF_TRACED_PREFIX	0
#endif

#endif /* _JF_ARCH_ARM64_ANALYSER_H */
