/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU must provide for the analyser (src/layout/layout.c), which derives unwind rows from
 * machine code.  The implementations are analyser.h, decode.c and state.c in src/arch/CPU/. They
 * are plain C, also build in user space, and never allocate or sleep.
 *
 * The CPU defines struct jf_op, which describes one decoded instruction and has at least these
 * members:
 *
 *	length	the instruction's size in bytes
 *	flow	an enum jf_flow: where execution goes next
 *
 * It also defines struct jf_state, which holds what is known about the stack just before an
 * instruction runs.  Merging other paths' states into a state can change it at most JF_STATE_FIELDS
 * times, which bounds the running time of the analysis.
 */
#ifndef _JF_ARCH_LAYOUT_H
#define _JF_ARCH_LAYOUT_H

#include <linux/compiler.h>
#include <arch/abi.h>

#include "layout/layout.h"

struct jf_op;
struct jf_state;

/* Return the state at the first instruction of the @size bytes at @text, which a call enters. */
static inline const struct jf_state *jf_entry_state(const u8 *text, u32 size,
						    enum jitframe_code code);

/*
 * @text is a place in a BPF program that no path from the entry reaches, so that only an indirect
 * jump or a patched instruction can lead there.  Return the state to assume at @text, or NULL if
 * @text is padding.  @room is the number of bytes from @text to the program's end.
 */
static inline const struct jf_state *jf_unreached_state(const u8 *text, u32 room);

/* Decode the instruction at @text, of which @room bytes may be read. */
static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op);

/*
 * Return the target of @op, a direct call, jump or branch at @offset.  Like @offset, the result
 * counts from the start of the code, and it may lie outside the code.
 */
static inline s64 jf_branch_target(u32 offset, const struct jf_op *op);

/*
 * Might the kernel patch @op, a jump in BPF code, into a nop?  @state is the state at the jump, and
 * @at_entry says whether that is still the state in which the code was entered.
 */
static inline bool jf_is_patch_site(const struct jf_op *op, const struct jf_state *state,
				    bool at_entry);

/*
 * Is the instruction at @text the trap with which the kernel fills unused and freed code?  It reads
 * JF_INSN_ALIGN bytes.
 */
static inline bool jf_is_trap(const u8 *text);

/*
 * @text starts @room bytes that no path reaches.  If they begin with a trap or a nop, return the
 * size of that instruction.  Otherwise return 0.
 */
static inline u32 jf_padding_size(const u8 *text, u32 room);

/*
 * jf_state_apply() turns @state, the state before @op, into the state after @op.
 * jf_state_may_change() is a cheap test for whether that call is needed: it returns false only if
 * jf_state_apply() would leave @state as it is.
 */
void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op);

/*
 * Merge the states of two paths that reach the same instruction: forget whatever in @state @other
 * doesn't agree with.  Returns whether @state changed.
 */
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b);

/*
 * Is it legitimate for the code to return, or to jump to an unknown place, in @state?  If code does
 * so and this returns false, the analysis fails with JITFRAME_BAD_EXIT.
 */
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);

/* Convert @state to @row.  The caller then sets row->offset and JITFRAME_ROW_NO_CALL. */
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

/*
 * jf_standard_rows() is a fast path for BPF programs that have the JIT's usual prologue and
 * epilogue.  It stores in @rows exactly the rows that the full analysis would derive for the @size
 * bytes at @text, and returns how many there are.  It may return 0 for any program, and the caller
 * must then run the full analysis.  @scratch must have at least JF_STANDARD_SCRATCH(@size) bytes,
 * aligned for a u32.
 */
#define JF_STANDARD_ROWS		6	/* the most rows that jf_standard_rows() stores */
#define JF_STANDARD_SCRATCH(size)	((size) / 4 + 8)

unsigned int jf_standard_rows(const u8 *text, u32 size, void *scratch, struct jitframe_row *rows,
			      unsigned int max_rows);

#include "analyser.h"

#endif /* _JF_ARCH_LAYOUT_H */
