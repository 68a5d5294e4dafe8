/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFB_SAMPLES_H
#define _JFB_SAMPLES_H

#include "bench_uapi.h"

/* The results go into @call, until the stop. */
int jfb_start_samples(struct jfb_call *call);
void jfb_stop_samples(void);

/* In arch/. */
void jfb_longest(void);

#endif /* _JFB_SAMPLES_H */
