/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_TOOL_TRIAL_BPF_H
#define _JF_TOOL_TRIAL_BPF_H

#include "tool/trial/trial.h"

void try_program(struct trial *trial);
void try_filter(struct trial *trial);
void try_trampolines(struct trial *trial);
void try_struct_ops(struct trial *trial);
void try_dispatcher(struct trial *trial);

#endif /* _JF_TOOL_TRIAL_BPF_H */
