/* SPDX-License-Identifier: GPL-2.0 */
/* The module's disputes file.  The list ends in an element of zeros. */
#ifndef _JF_TOOL_INPUT_FAULTS_H
#define _JF_TOOL_INPUT_FAULTS_H

#include "tool/base/util.h"

struct dispute {
	const char *name, *owner;
	uint64_t start;
	uint32_t offset;
	const char *given, *derived;
};

struct dispute *read_disputes(void);

#endif /* _JF_TOOL_INPUT_FAULTS_H */
