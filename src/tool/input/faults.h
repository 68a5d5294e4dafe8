/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's disputes file.  A dispute is a region that another module registered with unwind
 * rows which contradict the rows that jitframe derives from the region's machine code.
 */
#ifndef _JF_TOOL_INPUT_FAULTS_H
#define _JF_TOOL_INPUT_FAULTS_H

#include "tool/base/util.h"

struct dispute {
	const char *name, *owner;
	uint64_t start;
	uint32_t offset;
	const char *given, *derived;	/* the first field that differs, such as "cfa=sp+32" */
};

struct dispute *read_disputes(void);

#endif /* _JF_TOOL_INPUT_FAULTS_H */
