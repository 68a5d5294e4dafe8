// SPDX-License-Identifier: GPL-2.0
/*
 * What follow.c must ask the running kernel while it decodes compiled code: which bytes a kprobe
 * has overwritten, and which functions need special treatment.  The host tests replace this file.
 */
#include <linux/kprobes.h>
#include <asm/text-patching.h>
#include <arch/compiled.h>

#include "compat/kprobes.h"
#include "unexported.h"

/* Is each of the four @bytes equal to the byte at the same position in either @a or @b? */
static bool is_mix_of(const u8 *bytes, const u8 *a, const u8 *b)
{
	unsigned int i;

	for (i = 0; i < DISP32_SIZE; i++)
		if (bytes[i] != a[i] && bytes[i] != b[i])
			return false;
	return true;
}

/*
 * @plain is a copy of the code at @at.  Restore in @plain the bytes that a kprobe at @at has
 * overwritten, and return how many they are.
 *
 * A kprobe's int3 overwrites one byte, and an optimised kprobe's jump overwrites five.  While the
 * kernel is optimising or unoptimising the kprobe, bytes 1 to 4 may be the original code, the
 * jump's displacement, or a mixture of both.  If it is unclear what the copy holds, put an int3 in
 * its first byte and report five bytes, which makes the caller give up on this path.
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

/*
 * On a CPU without POPCNT, inline assembly calls these two functions in its place.  The compiler
 * doesn't know about that call, so the calling function may have no frame record.
 */
bool jf_is_called_without_frame(const u8 *callee)
{
	return callee == (const u8 *)__sw_hweight32 || callee == (const u8 *)__sw_hweight64;
}
