// SPDX-License-Identifier: GPL-2.0
/* The shapes of the arm64 BPF JIT's output. */
#include <linux/filter.h>

#include "decode.h"
#include "providers/providers.h"

#define MAX_PROLOGUE	(20 * JF_INSN_SIZE)
#define X		20		/* the register for a filter's X */
#define CLEAR_X		0x4a140294	/* eor w20, w20, w20 */
#define KEEP_CONTEXT	0xaa0003f3	/* mov x19, x0 */
#define ADD_CONTEXT	0x91000013	/* add x19, x0, #0 */

const struct jitframe_row jf_frameless_row = { .base = JITFRAME_SP, .flags = JITFRAME_ROW_RA_X30 };

/* A classic filter reads its X before it has set it, which the verifier lets no program do. */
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

/* An image is its size, traps up to a random start, its code, a PLT, and data. */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size)
{
	const u8 *code = header->image, *end = (const u8 *)header + header->size;
	u32 plt = 0;

	while (jf_has_word(code, end - code, 0, JF_FILLER))
		code += JF_INSN_SIZE;
	/* With control-flow integrity, a type's hash may come first. */
	if (code < end && !is_classic(code, end - code))
		code += JF_INSN_SIZE;
	if (code >= end || !is_classic(code, end - code))
		return NULL;

	while (plt < end - code && !jf_has_plt(code, end - code, plt))
		plt += JF_INSN_SIZE;
	*size = plt + JF_PLT_SIZE;
	return plt < end - code ? code : NULL;
}

size_t jf_freed_size(struct ftrace_regs *call)
{
	return jf_arg(call, 1);
}
