/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_TRIAL_TRACERS_H
#define _JF_TOOL_TRIAL_TRACERS_H

#include "tool/trial/trial.h"

void try_ftrace(struct trial *trial);
void try_kprobe_buffer(struct trial *trial);
void try_kprobe_slot(struct trial *trial);
void try_slots_life(struct trial *trial);

#endif /* _JF_TOOL_TRIAL_TRACERS_H */
