/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel says BPF code is attached to.  The caller frees each result. */
#ifndef _JF_TOOL_INPUT_TARGETS_H
#define _JF_TOOL_INPUT_TARGETS_H

#include <bpf/bpf.h>

#include "tool/table/table.h"

bool get_info(int fd, void *info, __u32 size);
void find_targets(struct program *program, const struct bpf_prog_info *info);
char *trampoline_target(const char *name);
char *trampoline_programs(const char *name);
void forget_targets(void);

#endif /* _JF_TOOL_INPUT_TARGETS_H */
