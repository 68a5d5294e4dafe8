// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>

#include "compat/kprobes.h"
#include "unexported.h"

static bool is_mix_of(const u8 *bytes, const u8 *a, const u8 *b)
{
	unsigned int i;

	for (i = 0; i < DISP32_SIZE; i++)
		if (bytes[i] != a[i] && bytes[i] != b[i])
			return false;
	return true;
}

/*
 * A breakpoint displaces one byte, and an optimised kprobe's jump five.  While one turns into the
 * other, the last four may be either's, or some of each.  If in doubt, leave a breakpoint.
 */
unsigned int jf_unprobe(const u8 *at, u8 *plain)
{
	const struct kprobe *probe = jf_kprobe_at(at);
	const struct optimized_kprobe *optimized;
	u8 saved[DISP32_SIZE];
	s32 distance;

	if (!probe)
		return 0;
	if (!jf_has(JF_KPROBE_BUFFERS))
		goto in_doubt;
	optimized = jf_optimized_kprobe(probe);
	if (optimized && optimized->optinsn.insn) {
		distance = optimized->optinsn.insn - (at + JMP32_INSN_SIZE);
		memcpy(saved, optimized->optinsn.copied_insn, sizeof(saved));
		if (!memcmp(plain + 1, &distance, sizeof(distance))) {
			*plain = probe->opcode;
			memcpy(plain + 1, saved, sizeof(saved));
			return JMP32_INSN_SIZE;
		}
		if (memcmp(plain + 1, saved, sizeof(saved)) &&
		    is_mix_of(plain + 1, saved, (const u8 *)&distance))
			goto in_doubt;
	}
	if (*plain != INT3_INSN_OPCODE)
		return 0;
	*plain = probe->opcode;
	return INT3_INSN_SIZE;
in_doubt:
	*plain = INT3_INSN_OPCODE;
	return JMP32_INSN_SIZE;
}

bool jf_is_return_thunk(const u8 *at)
{
	return jf_returns_through(at);
}

/* Inline assembly calls these in place of an instruction that the CPU lacks, and tells nobody. */
bool jf_is_called_without_frame(const u8 *callee)
{
	return callee == (const u8 *)__sw_hweight32 || callee == (const u8 *)__sw_hweight64;
}
