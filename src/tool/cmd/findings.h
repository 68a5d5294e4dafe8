/* SPDX-License-Identifier: GPL-2.0 */
/* The output of jitframe doctor: a list of findings, each with a level and a message. */
#ifndef _JF_TOOL_CMD_FINDINGS_H
#define _JF_TOOL_CMD_FINDINGS_H

#include "abi/features.h"
#include "tool/base/tool.h"

/* Only a finding of LEVEL_PROBLEM makes doctor exit with status 1. */
enum level { LEVEL_OK, LEVEL_NOTE, LEVEL_PROBLEM };

extern unsigned int problems;

/*
 * Return the level at which to report that @features don't work.  It is a problem if a whole kind
 * of generated code stays unknown, or if @features is JF_ESSENTIAL (0), which means that the module
 * can't load at all.  The loss of any other feature is a note.
 */
static inline enum level level_of_loss(enum jf_feature features)
{
	return !features || features & JF_KINDS ? LEVEL_PROBLEM : LEVEL_NOTE;
}

void begin_finding(enum level level, const char *check, const char *message);
void end_with_cure(const char *cure);
void report(enum level level, const char *check, const char *format, ...) CHECKED_FORMAT(3);

#endif /* _JF_TOOL_CMD_FINDINGS_H */
