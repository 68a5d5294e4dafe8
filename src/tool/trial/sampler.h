/* SPDX-License-Identifier: GPL-2.0 */
/* Take the kernel's own stack trace at a chosen kernel instruction that this process runs. */
#ifndef _JF_TOOL_TRIAL_SAMPLER_H
#define _JF_TOOL_TRIAL_SAMPLER_H

#include "tool/base/util.h"

#define MAX_FRAMES	64

struct trace {
	uint64_t frames[MAX_FRAMES];	/* frames[0] is the sampled instruction */
	unsigned int length;
};

void open_sampler(uint64_t any_instruction);
bool sample_at(uint64_t address, void (*run)(void), struct trace *trace);

#endif /* _JF_TOOL_TRIAL_SAMPLER_H */
