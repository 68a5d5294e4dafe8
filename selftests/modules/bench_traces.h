/* SPDX-License-Identifier: GPL-2.0 */
/* The JFB_TRACE and JFB_COLLECT ioctls of jf_bench.ko: see bench_traces.c. */
#ifndef _JFB_TRACES_H
#define _JFB_TRACES_H

#include "bench_uapi.h"

int jfb_start_traces(const struct jfb_call *call);
void jfb_collect_traces(struct jfb_call *call);

#endif /* _JFB_TRACES_H */
