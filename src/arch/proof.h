/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the load's proof that knows a CPU's kprobes. */
#ifndef _JF_ARCH_PROOF_H
#define _JF_ARCH_PROOF_H

#include "proof/piece.h"

/*
 * Put a kprobe on a function of our own, and take the code that it gets through the checks of
 * proof/piece.h.  Returns an error only if there is no such kprobe.  It sleeps.
 */
int jf_prove_kprobe(void);

#endif /* _JF_ARCH_PROOF_H */
