/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64's side of <arch/layout.h>. */
#ifndef _JF_ARCH_X86_LAYOUT_CPU_H
#define _JF_ARCH_X86_LAYOUT_CPU_H

#include "layout/memo.h"
#include "layout/state.h"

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

#endif /* _JF_ARCH_X86_LAYOUT_CPU_H */
