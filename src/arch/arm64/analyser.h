/* SPDX-License-Identifier: GPL-2.0 */
/*
 * arm64's types and inline functions for the analyser, which derives unwind rows from machine code.
 * <arch/layout.h> and <arch/compiled.h> document the functions that every CPU provides.
 *
 * A "tracing site" is the patchable instruction near the start of a function or a BPF program.  It
 * follows "mov x9, x30", which keeps the return address in x9 in case the site becomes a call.
 */
#ifndef _JF_ARCH_ARM64_ANALYSER_H
#define _JF_ARCH_ARM64_ANALYSER_H

#include <jitframe/layout.h>

#include "decode.h"
#include "layout/layout.h"

/*
 * A place on the stack is given as a depth: its distance in bytes below the CFA, which is the value
 * that sp had when the code was entered.  These special values can stand in place of a depth:
 */
#define JF_LOST		(-1)	/* the value is unknown */
/* for x29 only: it still has the value that the caller left in it */
#define JF_CALLERS	0

/*
 * What is known about the stack just before one instruction runs.
 *
 * Code that was called from a tracing site, such as a BPF trampoline, has two return addresses.
 * The "inner" address leads back to the traced function, and the "outer" address to that function's
 * caller.  Any other code has a single return address, which counts as the outer one.
 */
struct jf_state {
	u32 outer, inner;	/* the registers that hold each address, as JF_SET() masks */
	s16 sp;			/* the depth that sp points to, or JF_LOST */
	s16 fp;			/* the depth that x29 points to, JF_CALLERS or JF_LOST */
	/*
	 * The depth of the frame record that holds the caller's x29 and the outer return address,
	 * or 0 if there is no such record.
	 */
	s16 record;
	bool traced;		/* the code has an inner return address */
	/*
	 * A second frame record lies just below @record.  It holds the address of the first record,
	 * and the inner return address.
	 */
	bool inner_record;
	u8 reason;		/* an enum jitframe_reason: why a field first became unknown */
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

/* A cheap test that returns false only if jf_state_apply() would leave @state as it is. */
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op)
{
	u32 followed = state->outer | state->inner | JF_SET(JF_FP) | JF_SET(JF_SP);

	return (op->clobbers | JF_SET(op->base)) & followed;
}

/*
 * What a merge of two states can forget, one item at a time: sp, fp, record, inner_record, and each
 * of the three registers (x9, x10, x30) that can be in outer or in inner.
 */
#define JF_STATE_FIELDS	10

static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op)
{
	/* The two special sequences below have two instructions each, and are decoded as one op. */
	const struct jf_op pair = { .length = 2 * JF_INSN_SIZE, .base = JF_NO_REG };

	if (room < JF_INSN_SIZE) {
		*op = (struct jf_op){ .length = 1, .flow = JF_INVALID, .base = JF_NO_REG };
	} else if (code == JITFRAME_CODE_BPF_PROG && jf_has_site(text, room, 0)) {
		/*
		 * "mov x9, x30" and the tracing site after it.  Whether the site is a nop or calls
		 * a trampoline, x30 holds the program's return address again afterwards, so the
		 * pair has no effect.
		 */
		*op = pair;
	} else if (code == JITFRAME_CODE_BPF_TRAMPOLINE && jf_word(text) == JF_LINK_PAST &&
		   jf_has_word(text, room, JF_INSN_SIZE, JF_RET_X10)) {
		/*
		 * "adr x30, . + 8; ret x10" is how a trampoline calls the traced function.  It
		 * can't use blr, because the function has no BTI landing pad after its tracing
		 * site.
		 */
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

/*
 * When a BPF trampoline is released, the kernel patches a nop in its body into a jump over the
 * calls of programs that may have been freed.  So take any jump in the body, where x29 points into
 * the code's own frame, as one that can also be a nop.
 */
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

/*
 * A BPF trampoline that is called from a tracing site has two return addresses, and can be
 * recognised by its first instruction after any BTI, which pushes x29 and x9.  A struct_ops
 * trampoline is called like any function, and has one return address.
 */
static inline const struct jf_state *jf_entry_state(const u8 *text, u32 size,
						    enum jitframe_code code)
{
	if (code == JITFRAME_CODE_BPF_TRAMPOLINE &&
	    jf_has_word(text, size, jf_skip_word(text, size, 0, JF_BTI_JC), JF_PUSH_TRACED))
		return &jf_state_after_site;
	return &jf_state_at_entry;
}

/*
 * A BPF program ends with a PLT stub, which its tracing site calls to reach a trampoline that is
 * out of a branch's range.  So the stub has two return addresses.  The site may instead jump to the
 * stub, to reach a program that replaces this one.  The same state then holds, with x9 equal to
 * x30.
 *
 * A filler word is padding, and so is a nop that aligns the stub.  Anything else is taken to be
 * part of the program's body.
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

/* The rest is for reading compiled code: see <arch/compiled.h>. */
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

/* With this option, the 8 bytes before a traceable function hold a pointer to its ftrace_ops. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_CALL_OPS
#define JF_TRACED_PREFIX	8
#else
#define JF_TRACED_PREFIX	0
#endif

#endif /* _JF_ARCH_ARM64_ANALYSER_H */
