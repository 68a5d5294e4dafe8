/* SPDX-License-Identifier: GPL-2.0 */
/* The timing of perf's stack walks, for jf_bench.ko: see bench_samples.c. */
#ifndef _JFB_SAMPLES_H
#define _JFB_SAMPLES_H

#include "bench_uapi.h"

/*
 * Start the measurement that @call->place selects.  Results are written to @call, which must stay
 * valid until jfb_stop_samples().
 */
int jfb_start_samples(struct jfb_call *call);
void jfb_stop_samples(void);

/* The compiled code that takes jitframe longest to read ahead in; in arch/CPU/longest.S. */
void jfb_longest(void);

#endif /* _JFB_SAMPLES_H */
