// SPDX-License-Identifier: GPL-2.0
/*
 * Recognise a classic filter among the images that the arm64 BPF JIT has written to a pack.
 * providers/providers.h documents the functions that are not static.
 */
#include <linux/filter.h>

#include "decode.h"
#include "providers/providers.h"

#define MAX_PROLOGUE	(20 * JF_INSN_SIZE)
#define X		20		/* x20 holds a classic filter's X register */
#define CLEAR_X		0x4a140294	/* eor w20, w20, w20 */
#define KEEP_CONTEXT	0xaa0003f3	/* mov x19, x0 */
#define ADD_CONTEXT	0x91000013	/* add x19, x0, #0 */

const struct jitframe_row jf_frameless_row = { .base = JITFRAME_SP, .flags = JITFRAME_ROW_RA_X30 };

/*
 * Do the @room bytes at @code start with a classic filter's prologue?  The kernel's translation of
 * a classic filter clears the X register with an exclusive or, which reads the register before
 * anything has set it.  The verifier allows that in no other program.  So look for CLEAR_X before
 * any other write to that register, followed by the instruction that saves the context pointer.
 */
static bool is_classic(const u8 *code, u32 room)
{
	u32 offset = jf_skip_word(code, room, 0, JF_BTI_JC);
	struct jf_op op;

	if (!jf_has_site(code, room, offset))
		return false;
	for (; offset < MAX_PROLOGUE && offset + JF_INSN_SIZE <= room; offset += JF_INSN_SIZE) {
		u32 word = jf_word(code + offset);

		if (word == CLEAR_X)
			return jf_has_word(code, room, offset + JF_INSN_SIZE, KEEP_CONTEXT) ||
			       jf_has_word(code, room, offset + JF_INSN_SIZE, ADD_CONTEXT);
		jf_decode(word, &op);
		if (op.clobbers & JF_SET(X))
			break;
	}
	return false;
}

/*
 * An image consists of its header, traps up to a random offset, the code, a PLT, and data.  The
 * filter's region runs from the start of the code to the end of the PLT.
 */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size)
{
	const u8 *code = header->image, *end = (const u8 *)header + header->size;
	u32 plt = 0;

	while (jf_has_word(code, end - code, 0, JF_FILLER))
		code += JF_INSN_SIZE;
	/*
	 * With control-flow integrity, one word with a type hash may come before the entry point.
	 */
	if (code < end && !is_classic(code, end - code))
		code += JF_INSN_SIZE;
	if (code >= end || !is_classic(code, end - code))
		return NULL;

	while (plt < end - code && !jf_has_plt(code, end - code, plt))
		plt += JF_INSN_SIZE;
	*size = plt + JF_PLT_SIZE;
	return plt < end - code ? code : NULL;
}

/* The site is bpf_arch_text_invalidate(dst, len). */
size_t jf_freed_size(struct ftrace_regs *call)
{
	return jf_arg(call, 1);
}
