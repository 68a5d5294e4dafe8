/* SPDX-License-Identifier: GPL-2.0 */
/* The timing of perf's stack walks, for jf_bench.ko: see bench_samples.c. */
#ifndef _JFB_SAMPLES_H
#define _JFB_SAMPLES_H

#include "bench_uapi.h"

/*
 * Time perf's stack walk.  If @call->place is JFB_SAMPLED, start a timer that samples the current
 * task wherever it is.  The results are added up in @call, which must stay valid until
 * jfb_stop_samples().  Otherwise time the walk at once, from the first instruction of one function:
 * the one at @call->addresses for JFB_AT_ENTRY, or else jfb_longest(), which is slow to read.
 */
int jfb_start_samples(struct jfb_call *call);
void jfb_stop_samples(void);

/* The compiled code that takes jitframe longest to read ahead in; in arch/CPU/longest.S. */
void jfb_longest(void);

#endif /* _JFB_SAMPLES_H */
