// SPDX-License-Identifier: GPL-2.0
/*
 * Recognise a classic filter among the images that the x86-64 BPF JIT has written to a pack.
 * providers/providers.h documents the functions that are not static.
 */
#include <linux/filter.h>
#include <asm/ibt.h>
#include <asm/text-patching.h>

#include "providers/providers.h"

const struct jitframe_row jf_frameless_row = { .base = JITFRAME_SP, .cfa = 8 };

/*
 * Does the code from @code to @end start with a classic filter's prologue?  After any endbr64, that
 * is a five-byte nop, "push %rbp" and "mov %rsp,%rbp".  Every other program has another instruction
 * between the nop and the push.
 */
static bool is_classic(const u8 *code, const u8 *end)
{
	static const u8 entry[] = { 0x0f, 0x1f, 0x44, 0x00, 0x00, 0x55, 0x48, 0x89, 0xe5 };

	code += ENDBR_INSN_SIZE;
	return end - code > (long)sizeof(entry) && !memcmp(code, entry, sizeof(entry));
}

/* The sizes of the preamble that control-flow integrity may put before a program's entry. */
static const u8 preambles[] = {
	0,
#if defined(CONFIG_CFI) || defined(CONFIG_CFI_CLANG)
	5, 16,
#ifdef CONFIG_CALL_PADDING
	5 + CONFIG_FUNCTION_PADDING_CFI,
#endif
#endif
};

/*
 * An image consists of its header, int3 up to a random offset, the code, and more int3.  The
 * filter's region runs from its entry point to the end of the image.
 */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size)
{
	const u8 *end = (const u8 *)header + header->size;
	const u8 *first = memchr_inv(header->image, INT3_INSN_OPCODE, end - header->image);
	unsigned int i;

	for (i = 0; first && i < ARRAY_SIZE(preambles); i++) {
		const u8 *code = first + preambles[i];

		*size = end - code;
		if (is_classic(code, end))
			return code;
	}
	return NULL;
}

/* The site is text_poke_set(addr, c, len). */
size_t jf_freed_size(struct ftrace_regs *call)
{
	return jf_arg(call, 2);
}
