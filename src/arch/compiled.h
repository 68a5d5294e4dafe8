/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel does to a CPU's compiled code.  Plain C.  Only with JF_READS_COMPILED. */
#ifndef _JF_ARCH_COMPILED_H
#define _JF_ARCH_COMPILED_H

#include <linux/types.h>

/*
 * @plain has a copy of the code at @at.  If a kprobe has displaced any of that, put it back.
 * Returns how many bytes that is.  It is safe in any context, with interrupts off.
 */
unsigned int jf_unprobe(const u8 *at, u8 *plain);

/* It defines JF_TRACED_PREFIX: the bytes of data before the symbol of a traceable function. */
#include "compiled/cpu.h"

#endif /* _JF_ARCH_COMPILED_H */
