/* SPDX-License-Identifier: GPL-2.0 */
/* The module's blockers and disputes files.  Each list ends in an element of zeros. */
#ifndef _JF_TOOL_INPUT_FAULTS_H
#define _JF_TOOL_INPUT_FAULTS_H

#include "tool/base/util.h"

struct blocker {
	long pid;
	const char *reason;
	uint64_t frame;		/* 0 if hidden, or none */
	const char *symbol;	/* or NULL */
};

struct dispute {
	const char *name, *owner;
	uint64_t start;
	uint32_t offset;
	const char *given, *derived;
};

struct blocker *read_blockers(void);
struct dispute *read_disputes(void);

#endif /* _JF_TOOL_INPUT_FAULTS_H */
