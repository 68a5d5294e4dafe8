/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wrapper for insn_decode(), the kernel's x86 instruction decoder.  The module calls the running
 * kernel's unexported function.  The tests that run in user space link the copy from the kernel's
 * tools/ directory instead.
 */
#ifndef _JF_ARCH_X86_INSN_H
#define _JF_ARCH_X86_INSN_H

#ifdef __KERNEL__
#include "compat/imports.h"
#else
#include <linux/compiler.h>
#include <asm/insn.h>
#define jf_call(name) name
#endif

static inline int jf_insn_decode(struct insn *insn, const void *text, int room)
{
	return jf_call(insn_decode)(insn, text, room, INSN_MODE_64);
}

#endif /* _JF_ARCH_X86_INSN_H */
