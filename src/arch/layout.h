/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the analyser needs of a CPU: its instructions, and the state of its stack.
 * Plain C, which also builds in user space.  Nothing here allocates or sleeps.
 *
 * The CPU defines struct jf_op, for one instruction, with at least these members:
 *
 *	length	in bytes
 *	flow	an enum jf_flow
 *
 * and struct jf_state, for what is proven of the stack before an instruction.  A state
 * can change at most JF_STATE_FIELDS times as paths meet, which bounds the analysis.
 */
#ifndef _JF_ARCH_LAYOUT_H
#define _JF_ARCH_LAYOUT_H

#include <linux/compiler.h>
#include <arch/abi.h>

#include "layout/layout.h"

struct jf_op;
struct jf_state;

/* The state at the first of @size bytes of code, which is entered by a call. */
static inline const struct jf_state *jf_entry_state(const u8 *text, u32 size,
						    enum jitframe_code code);

/*
 * The state at @text in a BPF program, if only a patch or an indirect jump leads there; or NULL
 * if that is padding.  @room bytes are left.
 */
static inline const struct jf_state *jf_unreached_state(const u8 *text, u32 room);

/* Decode the instruction at @text, of which @room bytes may be read. */
static __always_inline void jf_read_op(const u8 *text, u32 room, enum jitframe_code code,
				       struct jf_op *op);

/* Where the direct call, jump or branch at @offset leads, as an offset too. */
static inline s64 jf_branch_target(u32 offset, const struct jf_op *op);

/* Can the kernel turn this jump in BPF code into a nop? */
static inline bool jf_is_patch_site(const struct jf_op *op, const struct jf_state *state,
				    bool at_entry);

/* Is @text, of which JF_INSN_ALIGN bytes may be read, what the kernel fills freed code with? */
static inline bool jf_is_trap(const u8 *text);

/* The size of the trap or nop that starts @room unreached bytes at @text, or 0. */
static inline u32 jf_padding_size(const u8 *text, u32 room);

/* Change @state to that after @op.  The second is false only if the first would do nothing. */
void jf_state_apply(struct jf_state *state, const struct jf_op *op, enum jitframe_code code);
static inline bool jf_state_may_change(const struct jf_state *state, const struct jf_op *op);

/* Keep in @state only what @other proves too, and return whether it changed. */
bool jf_state_meet(struct jf_state *state, const struct jf_state *other);
static inline bool jf_state_equal(const struct jf_state *a, const struct jf_state *b);

/* May the code return, or jump to an unknown place, in this state? */
bool jf_state_may_leave(const struct jf_state *state, enum jitframe_code code);

/* Fill in all of @row but its offset and JITFRAME_ROW_NO_CALL. */
void jf_state_to_row(const struct jf_state *state, struct jitframe_row *row);

/*
 * A shortcut for BPF programs that have the JIT's usual frame.  Give the very rows that
 * following every path would, and return how many; or return 0, as a CPU always may.
 * @scratch has at least JF_STANDARD_SCRATCH(@size) bytes, aligned for a u32.
 */
#define JF_STANDARD_ROWS		6	/* the most that it gives */
#define JF_STANDARD_SCRATCH(size)	((size) / 4 + 8)

unsigned int jf_standard_rows(const u8 *text, u32 size, void *scratch, struct jitframe_row *rows,
			      unsigned int max_rows);

#include "analyser.h"

#endif /* _JF_ARCH_LAYOUT_H */
