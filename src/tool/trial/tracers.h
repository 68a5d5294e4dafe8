/* SPDX-License-Identifier: GPL-2.0 */
/* The trials of jitframe verify for ftrace and kprobes.  Each leaves its result in @trial. */
#ifndef _JF_TOOL_TRIAL_TRACERS_H
#define _JF_TOOL_TRIAL_TRACERS_H

#include "tool/trial/trial.h"

void try_ftrace(struct trial *trial);
void try_kprobe_buffer(struct trial *trial);
void try_kprobe_slot(struct trial *trial);
void try_slot_region(struct trial *trial);

#endif /* _JF_TOOL_TRIAL_TRACERS_H */
