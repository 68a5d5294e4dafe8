/* SPDX-License-Identifier: GPL-2.0 */
/* The checks that a piece of code goes through, in the order of its life. */
#ifndef _JF_PROOF_PIECE_H
#define _JF_PROOF_PIECE_H

#include <linux/stacktrace.h>

#include "base/features.h"
#include "providers/deaths.h"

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

#endif /* _JF_PROOF_PIECE_H */
