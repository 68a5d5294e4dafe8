/* SPDX-License-Identifier: GPL-2.0 */
/* The list of per-task perf recordings.  Each function is described where it is defined. */
#ifndef _JF_REGISTRY_FOLLOWED_H
#define _JF_REGISTRY_FOLLOWED_H

#include "compat/perf.h"

bool jf_follow_own_recording(int cpu);
void jf_each_followed_event(jf_perf_visitor_t visit, void *data);
void jf_forget_recordings(void);

#endif /* _JF_REGISTRY_FOLLOWED_H */
