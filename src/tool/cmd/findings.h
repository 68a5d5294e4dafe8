/* SPDX-License-Identifier: GPL-2.0 */
/* doctor's output. */
#ifndef _JF_TOOL_CMD_FINDINGS_H
#define _JF_TOOL_CMD_FINDINGS_H

#include "abi/features.h"
#include "tool/base/tool.h"

/* Only a problem changes the exit status. */
enum level { LEVEL_OK, LEVEL_NOTE, LEVEL_PROBLEM };

extern unsigned int problems;

/* Losing a whole kind of code is a problem, and so is losing the module. */
static inline enum level level_of_loss(enum jf_feature features)
{
	return !features || features & JF_KINDS ? LEVEL_PROBLEM : LEVEL_NOTE;
}

void begin_finding(enum level level, const char *check, const char *message);
void end_with_cure(const char *cure);
void report(enum level level, const char *check, const char *format, ...) CHECKED_FORMAT(3);

#endif /* _JF_TOOL_CMD_FINDINGS_H */
