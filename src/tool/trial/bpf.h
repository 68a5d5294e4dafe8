/* SPDX-License-Identifier: GPL-2.0 */
/* The trials of jitframe verify for code that BPF generates.  Each leaves its result in @trial. */
#ifndef _JF_TOOL_TRIAL_BPF_H
#define _JF_TOOL_TRIAL_BPF_H

#include "tool/trial/trial.h"

void try_program(struct trial *trial);
void try_filter(struct trial *trial);
void try_trampolines(struct trial *trial);
void try_struct_ops(struct trial *trial);
void try_dispatcher(struct trial *trial);

#endif /* _JF_TOOL_TRIAL_BPF_H */
