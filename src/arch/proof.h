/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the load's proof that knows a CPU. */
#ifndef _JF_ARCH_PROOF_H
#define _JF_ARCH_PROOF_H

#include "proof/piece.h"

/*
 * @piece has called the function whose frame address is @frame, and that has called this.  If the
 * hook can act now, take a trace that needs one of the piece's rows.
 */
void jf_trace_through(struct jf_piece *piece, const void *frame);

/*
 * Put a kprobe on a function of our own, and take the code that it gets through the checks of
 * proof/piece.h.  Returns an error only if there is no such kprobe.  It sleeps.
 */
int jf_prove_kprobe(void);

#endif /* _JF_ARCH_PROOF_H */
