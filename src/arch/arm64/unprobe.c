// SPDX-License-Identifier: GPL-2.0
#include <arch/compiled.h>

#include "compat/kprobes.h"

/* A kprobe displaces one instruction. */
unsigned int jf_unprobe(const u8 *at, u8 *plain)
{
	const struct kprobe *probe = jf_kprobe_at(at);

	if (probe)
		memcpy(plain, &probe->opcode, sizeof(probe->opcode));
	return probe ? AARCH64_INSN_SIZE : 0;
}
