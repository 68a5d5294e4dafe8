// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>

#include "compat/kprobes.h"
#include "compat/optprobes.h"
#include "compat/thunks.h"

/*
 * A breakpoint displaces one byte, and an optimised kprobe's jump five.  While one turns into the
 * other, the last four may be either's.  So then make it a breakpoint, where reading ends.
 */
bool jf_unprobe(const u8 *at, u8 *plain)
{
	const struct kprobe *probe = jf_kprobe_at(at);
	const struct optimized_kprobe *optimized;
	s32 distance;

	if (!probe)
		return false;
	if (jf_text_is_being_patched() || !jf_has(JF_KPROBE_BUFFERS)) {
		*plain = INT3_INSN_OPCODE;
		return true;
	}
	optimized = jf_optimized_kprobe(probe);
	memcpy(&distance, plain + 1, sizeof(distance));
	if (*plain == JMP32_INSN_OPCODE && optimized &&
	    at + JMP32_INSN_SIZE + distance == optimized->optinsn.insn)
		memcpy(plain + 1, optimized->optinsn.copied_insn, sizeof(distance));
	else if (*plain != INT3_INSN_OPCODE)
		return false;
	*plain = probe->opcode;
	return true;
}

bool jf_is_return_thunk(const u8 *at)
{
	return jf_returns_through(at);
}
