/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROOF_PROOF_H
#define _JF_PROOF_PROOF_H

#include <linux/stacktrace.h>

#include "base/features.h"
#include "providers/providers.h"

int jf_prove(void);

/* The checks that a piece of code goes through, in the order of its life. */
#define JF_MAX_FRAMES	24

struct jf_trace {
	unsigned long frames[JF_MAX_FRAMES];
	unsigned int length;
};

struct jf_piece {
	enum jf_feature feature;
	unsigned int witness;		/* distinct for pieces that live at once */
	unsigned long start;
	const void *traced;		/* the function that calls it or jumps to it, or NULL */
	size_t size;			/* of its region; 0 if it has none */
	struct jf_trace through;	/* from in or under it; empty if that wasn't possible */
	unsigned long steps_before;
	bool exact;
};

/* The first frame is in the function that uses this. */
void jf_take_trace(struct jf_trace *trace);

void jf_check_birth(struct jf_piece *piece, enum jf_site site);
bool jf_trace_enters(const struct jf_piece *piece);
void jf_check_walk(struct jf_piece *piece, const struct jf_trace *direct);
void jf_check_death(const struct jf_piece *piece, enum jf_site site, enum jf_feature features);
unsigned int jf_wrong_walks(void);

/* bpf.c */
int jf_prove_filter(void);
int jf_prove_trampoline_memory(void);

/* ftrace.c */
int jf_prove_ftrace(void);

/* traced.c */
void jf_traced_at_load(void);

/* The part of the load's proof that knows a CPU. */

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

#endif /* _JF_PROOF_PROOF_H */
