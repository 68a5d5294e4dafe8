// SPDX-License-Identifier: GPL-2.0
/* Let follow.c, which decodes compiled code, see the instruction that a kprobe has overwritten. */
#include <arch/compiled.h>

#include "compat/kprobes.h"

/*
 * If there is a kprobe at @at, copy the one instruction that its brk replaced to @plain, and return
 * that instruction's size.  Otherwise return 0.
 */
unsigned int jf_unprobe(const u8 *at, u8 *plain)
{
	const struct kprobe *probe = jf_kprobe_at(at);

	if (probe)
		memcpy(plain, &probe->opcode, sizeof(probe->opcode));
	return probe ? AARCH64_INSN_SIZE : 0;
}
